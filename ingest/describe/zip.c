/* Reads Office Open XML and OpenDocument, which are both XML in a ZIP file. */
#include "base/error.h"
#include "base/text/text.h"
#include "ingest/describe/container.h"

#include <string.h>

#define OFFICE_TYPE "application/vnd.openxmlformats-officedocument."

enum { MOST_SLIDES = 200 };

static void separate_words(xml_parser *parser, xmlNode *element)
{
    GString *text = ((extracted_document *)parser->context)->text;
    const char *name = (const char *)element->name;
    if (text_is_one_of(name, "p h br tab s line-break"))
        g_string_append_c(text, *name == 's' ? ' ' : '\n');
}

static void end_element(xml_parser *parser, xmlNode *element)
{
    if (text_is_one_of((const char *)element->name, "p h"))
        separate_words(parser, element);
    xml_parser_discard(element);
}

static void add_characters(xml_parser *parser, const xmlNode *parent, const char *characters,
                           size_t length)
{
    const extracted_document *self = parser->context;
    GString *text = self->text;
    if (!text_is_one_of((const char *)parent->name, "instrText delText posOffset align attrName"))
        g_string_append_len(text, characters, (gssize)length);
    if (text->len >= self->most_text)
        xml_parser_stop(parser);
}

/* `part` may be NULL. A damaged part gives the text before the damage. */
static bool add_text(extracted_document *self, GBytes *part, GError **error)
{
    if (!part || self->text->len >= self->most_text)
        return true;
    g_autoptr(input_file) input =
        input_file_of_bytes(g_bytes_get_data(part, NULL), g_bytes_get_size(part));
    xml_parser parser = {.kind = XML_KIND_DOCUMENT,
                         .input = input,
                         .on_start = separate_words,
                         .on_end = end_element,
                         .on_text = add_characters,
                         .context = self};
    g_autoptr(GError) fault = NULL;
    xmlFreeDoc(xml_parser_read(&parser, &fault));
    return !g_error_matches(fault, SRUGATE_ERROR, ERROR_XML_LIMIT) ||
           error_fail(error, "its XML is too complex at %s", fault->message);
}

static bool add_slides(extracted_document *self, GsfInfile *file, GError **error)
{
    for (int i = 1; i <= MOST_SLIDES; i++) {
        g_autoptr(GBytes) slide =
            container_part(file, arena_printf(self->arena, "ppt/slides/slide%d.xml", i));
        if (!add_text(self, slide, error))
            return false;
    }
    return true;
}

/* OpenDocument's creator is whoever saved the file last, so its initial-creator is preferred. Its
 * date is that of the last change. */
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
        part ? extractor_parse_xml(g_bytes_get_data(part, NULL), g_bytes_get_size(part), error)
             : NULL;
    xmlNode *top = xmlDocGetRootElement(tree);
    xmlNode *inner = xml_child(top, "meta");
    add_properties(dc, inner ? inner : top, inner);
    return tree || !part;
}

static bool read_open_document(extracted_document *self, GsfInfile *file, const char *type,
                               GError **error)
{
    g_autoptr(GBytes) manifest = container_part(file, "META-INF/manifest.xml");
    if (manifest && strstr(g_bytes_get_data(manifest, NULL), "encryption-data"))
        return document_fail(error, DOCUMENT_ENCRYPTED, DOCUMENT_IS_ENCRYPTED);
    self->media_type = arena_strdup(self->arena, type);
    g_autoptr(GBytes) content = container_part(file, "content.xml");
    return add_text(self, content, error) && read_properties(self->dc, file, "meta.xml", error);
}

bool zip_extract(extracted_document *document, GError **error)
{
    g_autoptr(GObject) opened = container_open(document->bytes, gsf_infile_zip_new, error);
    if (!opened)
        return false;
    GsfInfile *file = GSF_INFILE(opened);
    g_autoptr(GBytes) type = container_part(file, "mimetype");
    if (type && g_regex_match_simple("^application/vnd\\.oasis\\.opendocument\\.[a-z-]+\\z",
                                     g_bytes_get_data(type, NULL), G_REGEX_RAW, 0))
        return read_open_document(document, file, g_bytes_get_data(type, NULL), error);

    g_autoptr(GBytes) slides = container_part(file, "ppt/presentation.xml");
    g_autoptr(GBytes) body = slides ? NULL : container_part(file, "word/document.xml");
    if (!slides && !body)
        return document_fail(error, DOCUMENT_OF_OTHER_KIND,
                             "it is a ZIP file, but not of Word, PowerPoint or OpenDocument");
    document->media_type = slides ? OFFICE_TYPE "presentationml.presentation"
                                  : OFFICE_TYPE "wordprocessingml.document";
    return (slides ? add_slides(document, file, error) : add_text(document, body, error)) &&
           read_properties(document->dc, file, "docProps/core.xml", error) &&
           read_properties(document->dc, file, "docProps/custom.xml", error);
}
