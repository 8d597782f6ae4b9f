/* Reads Office Open XML and OpenDocument, which are both XML in a ZIP file. */
#include "base/error.h"
#include "base/for_each.h"
#include "base/text/text.h"
#include "ingest/describe/container.h"

#include <string.h>

#define OFFICE_TYPE "application/vnd.openxmlformats-officedocument."

typedef struct {
    const char *sign; /* The part that shows the format. */
    const char *media_type;
    const char *parts[4]; /* Those with text. A # stands for the numbers from 1. */
} office_format;

static const office_format office_formats[] = {
    {"ppt/presentation.xml",
     OFFICE_TYPE "presentationml.presentation",
     {"ppt/slides/slide#.xml", "ppt/notesSlides/notesSlide#.xml"}},
    {"word/document.xml",
     OFFICE_TYPE "wordprocessingml.document",
     {"word/document.xml", "word/footnotes.xml", "word/endnotes.xml"}},
    {"xl/workbook.xml",
     OFFICE_TYPE "spreadsheetml.sheet",
     {"xl/sharedStrings.xml", "xl/worksheets/sheet#.xml"}},
};

/* Numbered parts end when this many in a row are missing. */
enum { LONGEST_GAP = 200 };

/* What these hold is not the document's text: it has been deleted, is a comment, repeats other text
 * for older programs, or tells how to read Japanese. */
#define SKIPPED_ELEMENTS "moveFrom tracked-changes annotation Fallback rPh note-citation"

typedef struct {
    extracted_document *document;
    size_t skipped; /* How many of SKIPPED_ELEMENTS are open. */
} part_reader;

static void start_element(xml_parser *parser, xmlNode *element)
{
    part_reader *self = parser->context;
    const char *name = (const char *)element->name;
    self->skipped += text_is_one_of(name, SKIPPED_ELEMENTS);
    const char *text = text_is_one_of(name, "p h br cr tab line-break si is") ? "\n"
                       : g_str_equal(name, "s")                               ? " "
                       : g_str_equal(name, "noBreakHyphen")                   ? "-"
                                                                              : "";
    if (!self->skipped)
        g_string_append(self->document->text, text);
}

static void end_element(xml_parser *parser, xmlNode *element)
{
    part_reader *self = parser->context;
    const char *name = (const char *)element->name;
    if (!self->skipped && text_is_one_of(name, "p h"))
        g_string_append_c(self->document->text, '\n');
    self->skipped -= text_is_one_of(name, SKIPPED_ELEMENTS);
    xml_parser_discard(element);
}

/* In a sheet, <v> has a number or the place of a shared string, and <f> a formula. */
static void add_characters(xml_parser *parser, const xmlNode *parent, const char *characters,
                           size_t length)
{
    const part_reader *self = parser->context;
    GString *text = self->document->text;
    if (!self->skipped &&
        !text_is_one_of((const char *)parent->name,
                        "instrText delInstrText delText posOffset align attrName binary-data v f "
                        "formula formula1 formula2 oddHeader oddFooter"))
        g_string_append_len(text, characters, (gssize)length);
    if (text->len >= self->document->most_text)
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
                         .on_start = start_element,
                         .on_end = end_element,
                         .on_text = add_characters,
                         .context = &(part_reader){self, 0}};
    g_autoptr(GError) fault = NULL;
    xmlFreeDoc(xml_parser_read(&parser, &fault));
    return !g_error_matches(fault, SRUGATE_ERROR, ERROR_XML_LIMIT) ||
           error_fail(error, "its XML is too complex at %s", fault->message);
}

static bool add_parts(extracted_document *self, GsfInfile *file, const char *name, GError **error)
{
    const char *sign = strchr(name, '#');
    for (int i = 1, last = sign ? LONGEST_GAP : 1; i <= last && self->text->len < self->most_text;
         i++) {
        g_autofree char *numbered =
            sign ? g_strdup_printf("%.*s%d%s", (int)(sign - name), name, i, sign + 1) : NULL;
        g_autoptr(GBytes) part = container_part(file, sign ? numbered : name);
        if (!add_text(self, part, error))
            return false;
        last = sign && part ? i + LONGEST_GAP : last;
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

static bool read_office_format(extracted_document *self, GsfInfile *file,
                               const office_format *format, GError **error)
{
    self->media_type = format->media_type;
    for (const char *const *name = format->parts; *name; name++)
        if (!add_parts(self, file, *name, error))
            return false;
    return read_properties(self->dc, file, "docProps/core.xml", error) &&
           read_properties(self->dc, file, "docProps/custom.xml", error);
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

    FOR_EACH_IN (const office_format, format, office_formats, G_N_ELEMENTS(office_formats)) {
        g_autoptr(GBytes) sign = container_part(file, format->sign);
        if (sign)
            return read_office_format(document, file, format, error);
    }
    return document_fail(error, DOCUMENT_OF_OTHER_KIND,
                         "it is a ZIP file, but not of Word, PowerPoint, Excel or OpenDocument");
}
