/* Office Open XML and OpenDocument, which are both XML in a ZIP file. */
#include "base/error.h"
#include "base/text.h"
#include "gateway/ingest/describe/container.h"

#include <libxml/xmlreader.h>
#include <string.h>

#define OFFICE_TYPE "application/vnd.openxmlformats-officedocument."

enum { MOST_SLIDES = 200 };

/* Returns whether there is such a part. */
static bool add_text(GString *text, GsfInfile *file, const char *path)
{
    g_autoptr(GBytes) part = container_part(file, path);
    xmlTextReader *reader =
        part ? xmlReaderForMemory(g_bytes_get_data(part, NULL), (int)g_bytes_get_size(part), NULL,
                                  NULL, XML_READER_OPTIONS)
             : NULL;
    for (bool is_code = false; reader && text->len < MOST_TEXT && xmlTextReaderRead(reader) == 1;) {
        const char *name = (const char *)xmlTextReaderConstLocalName(reader);
        if (xmlTextReaderHasValue(reader) && !is_code)
            g_string_append(text, (const char *)xmlTextReaderConstValue(reader));
        else if (text_is_one_of(name, "p h br tab s line-break"))
            g_string_append_c(text, *name == 's' ? ' ' : '\n');
        is_code = text_is_one_of(name, "instrText delText posOffset align attrName");
    }
    xmlFreeTextReader(reader);
    return part;
}

/* In OpenDocument, the creator and the date are those of the last change. */
static void add_properties(dc_record *dc, xmlNode *list, bool is_open_document)
{
    for (xmlNode *each = xmlFirstElementChild(list); each; each = xmlNextElementSibling(each)) {
        const char *name = (const char *)each->name;
        const char *own_name = xml_property(dc->arena, each, "name");
        if (!is_open_document || !g_str_equal(name, "creator") ||
            !xml_child(list, "initial-creator"))
            container_add_property(dc,
                                   own_name                    ? own_name
                                   : g_str_equal(name, "date") ? "modified"
                                                               : name,
                                   xml_content(dc->arena, each));
    }
}

static bool read_properties(dc_record *dc, GsfInfile *file, const char *path, GError **error)
{
    g_autoptr(GBytes) part = container_part(file, path);
    g_autoptr(xmlDoc) tree =
        part ? reading_parse_xml(g_bytes_get_data(part, NULL), g_bytes_get_size(part), error)
             : NULL;
    xmlNode *top = xmlDocGetRootElement(tree);
    xmlNode *inner = xml_child(top, "meta");
    add_properties(dc, inner ? inner : top, inner);
    return tree || !part;
}

static bool read_open_document(reading *self, GsfInfile *file, const char *type, GError **error)
{
    g_autoptr(GBytes) manifest = container_part(file, "META-INF/manifest.xml");
    if (manifest && strstr(g_bytes_get_data(manifest, NULL), "encryption-data"))
        return error_fail(error, "the document is encrypted; save a copy without a password");
    self->media_type = arena_strdup(self->arena, type);
    add_text(self->text, file, "content.xml");
    return read_properties(self->dc, file, "meta.xml", error);
}

bool zip_read(reading *reading, GError **error)
{
    g_autoptr(GObject) opened = container_open(reading->bytes, gsf_infile_zip_new, error);
    if (!opened)
        return false;
    GsfInfile *file = GSF_INFILE(opened);
    g_autoptr(GBytes) type = container_part(file, "mimetype");
    if (type && g_regex_match_simple("^application/vnd\\.oasis\\.opendocument\\.[a-z-]+\\z",
                                     g_bytes_get_data(type, NULL), G_REGEX_RAW, 0))
        return read_open_document(reading, file, g_bytes_get_data(type, NULL), error);

    g_autoptr(GBytes) slides = container_part(file, "ppt/presentation.xml");
    for (int i = 1; slides && i <= MOST_SLIDES; i++)
        add_text(reading->text, file, arena_printf(reading->arena, "ppt/slides/slide%d.xml", i));
    if (!slides && !add_text(reading->text, file, "word/document.xml"))
        return error_fail(error, "it is a ZIP file, but not of Word, PowerPoint or OpenDocument");
    reading->media_type = slides ? OFFICE_TYPE "presentationml.presentation"
                                 : OFFICE_TYPE "wordprocessingml.document";
    return read_properties(reading->dc, file, "docProps/core.xml", error) &&
           read_properties(reading->dc, file, "docProps/custom.xml", error);
}
