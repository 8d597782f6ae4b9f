/* Tells the format of a document, has it read, and completes its description. */
#include "base/error.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "ingest/describe/description_check.h"
#include "ingest/describe/extractor_private.h"
#include "ingest/describe/keywords.h"
#include "records/dc/qualified_writer.h"

#include <libxml/entities.h>
#include <string.h>

enum { SAMPLE_LENGTH = 8192, DOI_SEARCH_BYTES = 3000 };

#ifndef HAVE_POPPLER
#define pdf_extract NULL
#endif
#ifndef HAVE_GSF
#define ole_extract NULL
#define zip_extract NULL
#endif

/* Editors of RDF write xmlns:dc="&dc;". libxml2 leaves an entity in that place as it is. */
static void expand_namespaces(xmlDoc *tree)
{
    const xmlNode *top = xmlDocGetRootElement(tree);
    for (xmlNs *each = top ? top->nsDef : NULL; each; each = each->next) {
        const char *address = each->href ? (const char *)each->href : "";
        g_autofree char *name =
            *address == '&' ? g_strndup(address + 1, strcspn(address + 1, ";")) : NULL;
        const xmlEntity *entity = name ? xmlGetDocEntity(tree, BAD_CAST name) : NULL;
        if (entity && entity->content) {
            xmlFree((void *)each->href);
            each->href = xmlStrdup(entity->content);
        }
    }
}

xmlDoc *extractor_parse_xml(const void *bytes, size_t length, GError **error)
{
    g_autoptr(GError) fault = NULL;
    xmlDoc *tree = xml_parse(XML_KIND_DOCUMENT, bytes, length, NULL, &fault);
    if (fault)
        g_propagate_prefixed_error(error, g_error_copy(fault), "its XML is %s at ",
                                   fault->code == ERROR_XML_LIMIT ? "too complex" : "damaged");
    expand_namespaces(tree);
    return tree;
}

static bool text_extract(extracted_document *self, GError **error)
{
    size_t length;
    const char *bytes = g_bytes_get_data(self->bytes, &length);
    self->media_type = "text/plain";
    bool is_labelled = self->content &&
                       (charset_find(self->charset) || byte_order_mark_find(bytes, length).charset);
    g_autoptr(GBytes) decoded =
        is_labelled ? text_decode_file(bytes, length, charset_find(self->charset), &(unsigned){0})
                    : NULL;
    if (decoded && g_bytes_get_size(decoded) > 0)
        bytes = g_bytes_get_data(decoded, &length);
    size_t mark = utf8_mark_length(bytes, length);
    g_string_append_len(self->text, bytes + mark, (gssize)MIN(length - mark, self->most_text));
    return text_is_utf8(bytes, length) ||
           document_fail(
               error, DOCUMENT_OF_OTHER_KIND,
               "it is not HTML, PDF, Word, PowerPoint, Excel, OpenDocument, RDF/XML or UTF-8 text");
}

static bool refuse_format(extracted_document *self, GError **error)
{
    (void)self;
    return document_fail(error, DOCUMENT_OF_OTHER_KIND,
                         "RTF and flat OpenDocument are not read; save it as .odt, .docx or PDF");
}

/* The first pattern that matches sample_start() decides the format. `extract` is NULL if srugate
 * was built without the library. */
static const struct {
    const char *start;
    extract_fn *extract;
    const char *library;
} formats[] = {
    {"^\\xD0\\xCF\\x11\\xE0", ole_extract, "libgsf"},
    {"^\\{\\\\rtf|<office:document\\s", refuse_format, NULL},
    {"^PK\\x03\\x04", zip_extract, "libgsf"},
    {"^[^<]{0,1024}%PDF-\\d", pdf_extract, "Poppler"},
    {"^\\s*(<[?!](?!doctype html)[^>]*>[\\s\\]>]*)*"
     "<(\\w+:\\w|(metadata|dc|record|collection|rss|feed)\\b)",
     rdf_extract, NULL},
    {"<(!doctype html|html|head|meta|title|link|body|h1|p)[\\s>]|^\\s*<!--", html_extract, NULL},
    {"", text_extract, NULL},
};

/* Returns the start of the file as a string to match `formats` with. It is decoded only if it has a
 * byte-order mark, since it may be binary. Each NUL becomes a ~. */
static const char *sample_start(const extracted_document *self)
{
    size_t length = MIN(g_bytes_get_size(self->bytes), SAMPLE_LENGTH);
    const char *bytes = g_bytes_get_data(self->bytes, NULL);
    g_autoptr(GBytes) decoded = byte_order_mark_find(bytes, length).charset
                                    ? text_decode_file(bytes, length, NULL, &(unsigned){0})
                                    : NULL;
    if (decoded)
        bytes = g_bytes_get_data(decoded, &length);
    char *start = arena_alloc(self->arena, length + 1);
    for (size_t i = 0; i < length; i++)
        start[i] = bytes[i] ? bytes[i] : '~';
    return start;
}

static bool read_document(extracted_document *self, GError **error)
{
    if (g_bytes_get_size(self->bytes) == 0)
        return error_fail(error, "it is empty");
    const char *start = sample_start(self);
    size_t i = 0;
    while (!g_regex_match_simple(formats[i].start, start, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        i++;
    return formats[i].extract
               ? formats[i].extract(self, error)
               : document_fail(error, DOCUMENT_OF_OTHER_KIND, "this srugate was built without %s",
                               formats[i].library);
}

static bool read_stylesheet(extracted_document *self)
{
    size_t length;
    const char *bytes = g_bytes_get_data(self->bytes, &length);
    g_autoptr(GBytes) text =
        length ? text_decode_file(bytes, length, charset_find(self->charset), &(unsigned){0})
               : NULL;
    bytes = text ? g_bytes_get_data(text, &length) : NULL;
    g_autofree char *css = bytes ? g_utf8_make_valid(bytes, (gssize)length) : NULL;
    address_list_add_css(&self->content->requisites, css ? css : "");
    return true;
}

static bool is_checksum(const dc_value *value)
{
    return text_after(value->text, "md5:") || text_after(value->text, "sha256:");
}

/* Whether the value is a placeholder, or is of a kind that complete_description() works out anew.
 */
static bool is_unwanted(dc_element element, const dc_value *value)
{
    /* Programs put the name of the file, or of a template, where an author has put no title. */
    static const char *const patterns[DC_COUNT] = {
        [DC_TITLE] = ("^(untitled|microsoft (word|powerpoint) - .*|powerpoint presentation|"
                      "\\S+\\.(docx?|dvi|pdf|tex|indd))$"),
        [DC_FORMAT] = "^(\\d+ bytes|[\\w.+-]+/[\\w.+-]+)$"};
    return dc_is_suggested(value) || is_checksum(value) ||
           (patterns[element] && text_matches(patterns[element], value->text));
}

static void add_checksum(dc_record *dc, const char *label, GChecksumType type, GBytes *bytes)
{
    g_autofree char *sum = g_compute_checksum_for_bytes(type, bytes);
    description_add(dc, "identifier", arena_printf(dc->arena, "%s:%s", label, sum), NULL, NULL);
}

/* Adds the true media type, size and checksums in place of any that the document states, and then
 * the suggestions from its text. */
static dc_record *complete_description(const extracted_document *self, const char *text)
{
    arena *arena = self->arena;
    dc_record *dc = dc_new(arena);
    description_add(dc, "format", self->media_type, NULL, NULL);
    bool has_doi = false;
    for (dc_element element = 0; element < DC_COUNT; element++) {
        for (const dc_value *each = self->dc->values[element]; each; each = each->next) {
            if (!is_unwanted(element, each))
                dc_add_value(dc, element, *each);
            has_doi |= element == DC_IDENTIFIER && strstr(each->text, "10.");
        }
    }
    description_add(dc, "extent", arena_printf(arena, "%zu bytes", g_bytes_get_size(self->bytes)),
                    NULL, NULL);
    add_checksum(dc, "md5", G_CHECKSUM_MD5, self->bytes);
    add_checksum(dc, "sha256", G_CHECKSUM_SHA256, self->bytes);

    const char *start = arena_strndup(arena, text, MIN(strlen(text), DOI_SEARCH_BYTES));
    if (!has_doi)
        description_add_doi(dc, start, DC_SUGGESTED);
    if (!dc->values[DC_TITLE])
        description_add(dc, "title", text_find(arena, "^\\s*(\\S.{0,200})", text), NULL,
                        DC_SUGGESTED);
    if (!self->content)
        keywords_suggest(dc, text);
    return dc;
}

/* No document can hold its own checksum. So a page with a checksum and nothing but metadata, such
 * as the output of "describe --format html", describes another document.
 * This returns how many documents the page describes. */
static size_t count_described(const extracted_document *self, const char *text)
{
    if (self->has_body || *text_squeeze(self->arena, text))
        return 0;
    size_t count = 0;
    for (const dc_value *each = self->dc->values[DC_IDENTIFIER]; each; each = each->next)
        count += text_after(each->text, "sha256:") != NULL;
    return count;
}

static json_t *report_fault(int code, const char *message)
{
    g_autofree char *line = text_one_line(message);
    return json_pack("{s:s, s:i}", "fault", line, "code", code);
}

static json_t *make_report(const extracted_document *self)
{
    const char *text = text_clean(self->arena, g_strdelimit(self->text->str, "\r\a\v\f", '\n'),
                                  self->text->len, &(unsigned){0});
    if (self->content) {
        content_set_text(self->content, text);
        self->content->is_text_cut |= self->text->len >= self->most_text;
        const GString *all = self->content->text;
        text = arena_strndup(self->arena, all->str, text_cut(all->str, all->len, MOST_TEXT));
    }
    size_t described = count_described(self, text);
    if (described > 1)
        return report_fault(DOCUMENT_OF_SEVERAL_WORKS,
                            "it holds the descriptions of several documents");
    bool is_description =
        !self->media_type || (described > 0 && g_str_equal(self->media_type, "text/html"));
    json_t *links = json_array();
    for (guint i = 0; i < self->links->len; i++)
        json_array_append_new(links, json_string(self->links->pdata[i]));
    return json_pack(
        "{s:b, s:o, s:i, s:o, s:s?}", "is_description", is_description, "description",
        description_to_json(is_description ? self->dc : complete_description(self, text)),
        "guessed", self->guessed, "links", links, "stated_checksum",
        description_identifier(self->dc, "sha256:"));
}

json_t *extractor_read(extracted_document *document)
{
    g_autoptr(GError) error = NULL;
    if (!(document->is_stylesheet ? read_stylesheet(document) : read_document(document, &error)))
        return report_fault(error->domain == DOCUMENT_ERROR ? error->code : DOCUMENT_DAMAGED,
                            error->message);
    json_t *report = make_report(document);
    if (document->content)
        content_report(document->content, report);
    return report;
}
