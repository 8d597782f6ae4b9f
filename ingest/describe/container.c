#include "ingest/describe/container.h"

#include "base/error.h"
#include "base/text/text.h"

#include <string.h>

enum { LONGEST_PART = 64 << 20 };

GObject *container_open(GBytes *bytes, GsfInfile *(*open)(GsfInput *, GError **), GError **error)
{
    gsf_init();
    g_autoptr(GObject) input = G_OBJECT(gsf_input_memory_new(
        g_bytes_get_data(bytes, NULL), (gsf_off_t)g_bytes_get_size(bytes), false));
    GsfInfile *file = open(GSF_INPUT(input), NULL);
    if (!file)
        error_set(error, "the document is damaged, or cut short");
    return G_OBJECT(file);
}

GBytes *container_part(GsfInfile *file, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    g_autoptr(GObject) part = G_OBJECT(gsf_infile_child_by_aname(file, (const char **)names));
    size_t length = part ? MIN(gsf_input_size(GSF_INPUT(part)), LONGEST_PART) : 0;
    g_autofree guint8 *bytes = g_malloc0(length + 1);
    return length > 0 && gsf_input_read(GSF_INPUT(part), length, bytes)
               ? g_bytes_new_take(g_steal_pointer(&bytes), length)
               : NULL;
}

void container_add_property(dc_record *dc, const char *name, const char *text)
{
    /* What these formats call the subject is a line about the document. */
    static const char *const terms[][2] = {
        {"title", "title"},         {"subject description", "description"},
        {"language", "language"},   {"identifier", "identifier"},
        {"publisher", "publisher"}, {"rights", "rights"},
        {"modified", "modified"},   {"created creation-date", "created"}};
    name = strchr(name, ':') ? strchr(name, ':') + 1 : name;
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++) {
        bool is_date = text && text_is_one_of(terms[i][1], "created modified");
        if (text_is_one_of(name, terms[i][0]))
            description_add(dc, terms[i][1],
                            is_date ? arena_strndup(dc->arena, text, strcspn(text, "T")) : text,
                            NULL, NULL);
    }
    if (text_is_one_of(name, "creator initial-creator"))
        description_add_names(dc, text);
    if (text_is_one_of(name, "keyword keywords"))
        description_add_keywords(dc, text);
    if (text_is_one_of(name, "doi subject keyword keywords"))
        description_add_doi(dc, text, NULL);
}
