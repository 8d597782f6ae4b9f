#include "records/thesaurus/reading.h"

#include "base/error.h"
#include "base/io/log.h"
#include "records/thesaurus/marc_authorities.h"
#include "records/thesaurus/skos.h"

static bool is_rdf(input_file *file)
{
    return input_file_start_matches(file,
                                    "^(?=(?:\\xEF\\xBB\\xBF)?\\s*<).*?<(?:[\\w.-]+:)?RDF[\\s>]");
}

static bool read_file(thesaurus_builder *builder, const thesaurus_file *given, GError **error)
{
    g_autoptr(input_file) file = input_file_open(given->path, error);
    if (!file)
        return false;
    size_t before = builder_count_labels(builder);
    size_t unread = 0;
    g_autoptr(GError) fault = NULL;
    bool is_skos = is_rdf(file);
    if (is_skos)
        skos_read(builder, file, given->listing >= LIST_SUBJECTS, &fault);
    else
        marc_authorities_read(builder, file, given->listing >= LIST_SUBJECTS,
                              given->listing == LIST_NAMES_TOO, &unread, &fault);
    if (!input_file_check(file, error))
        return false;
    bool has_none = builder_count_labels(builder) == before;
    if (fault && (is_skos || !has_none))
        return error_fail(error, "%s", fault->message);
    if (has_none)
        return error_fail(error, "it has neither SKOS in RDF/XML nor MARC 21 authority records%s%s",
                          fault ? "; " : "", fault ? fault->message : "");
    if (unread > 0)
        log_line("%s: %s: %zu of its records could not be read, so their headings are missing",
                 given->where, given->path, unread);
    return true;
}

thesaurus *thesaurus_read(const thesaurus_file *files, size_t count, GError **error)
{
    g_autoptr(thesaurus_builder) builder = thesaurus_builder_new();
    for (size_t i = 0; i < count; i++) {
        if (!read_file(builder, &files[i], error)) {
            g_prefix_error(error, "%s: %s: ", files[i].where, files[i].path);
            return NULL;
        }
    }
    return builder_finish(builder);
}
