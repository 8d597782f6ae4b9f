/* A PDF: its properties, and its XMP. */
#include "base/error.h"
#include "base/text/text.h"
#include "ingest/describe/reading.h"

#include <poppler.h>
#include <string.h>

enum { MOST_PAGES = 40 };

static void add_date(dc_record *dc, const char *term, GDateTime *taken)
{
    g_autoptr(GDateTime) date = taken;
    g_autofree char *day = date ? g_date_time_format(date, "%F") : NULL;
    reading_add(dc, term, day, NULL, NULL);
}

static dc_record *read_properties(arena *arena, PopplerDocument *document)
{
    dc_record *dc = dc_new(arena);
    const char *subject = arena_take(arena, poppler_document_get_subject(document));
    const char *keywords = arena_take(arena, poppler_document_get_keywords(document));
    reading_add(dc, "title", arena_take(arena, poppler_document_get_title(document)), NULL, NULL);
    reading_add_names(dc, arena_take(arena, poppler_document_get_author(document)));
    reading_add(dc, "description", subject, NULL, NULL);
    reading_add_keywords(dc, keywords);
    reading_add_doi(dc, subject, NULL);
    reading_add_doi(dc, keywords, NULL);
    add_date(dc, "created", poppler_document_get_creation_date_time(document));
    add_date(dc, "modified", poppler_document_get_modification_date_time(document));
    return dc;
}

/* Damaged XMP is common, and is passed over. */
static bool read_xmp(dc_record *dc, PopplerDocument *document, GError **error)
{
    g_autofree char *xmp = poppler_document_get_metadata(document);
    g_autoptr(GError) fault = NULL;
    g_autoptr(xmlDoc) tree = xmp ? reading_parse_xml(xmp, strlen(xmp), &fault) : NULL;
    if (fault && fault->code == ERROR_XML_LIMIT)
        return error_fail(error, "%s", fault->message);
    if (tree)
        rdf_add(dc, xmlDocGetRootElement(tree), "", NULL);
    /* Many programs copy the whole of the property Author into the list's one item. */
    const dc_value *names = dc->values[DC_CREATOR];
    if (names && !names->next) {
        dc->values[DC_CREATOR] = dc->last[DC_CREATOR] = NULL;
        reading_add_names(dc, names->text);
    }
    return true;
}

bool pdf_read(reading *reading, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GObject) opened =
        G_OBJECT(poppler_document_new_from_bytes(reading->bytes, NULL, &fault));
    PopplerDocument *document = POPPLER_DOCUMENT(opened);
    if (!document)
        return error_fail(error, g_error_matches(fault, POPPLER_ERROR, POPPLER_ERROR_ENCRYPTED)
                                     ? "the PDF is encrypted; save a copy without a password"
                                     : "the PDF is damaged");
    reading->media_type = "application/pdf";
    if (!read_xmp(reading->dc, document, error))
        return false;
    reading_fill(reading->dc, read_properties(reading->arena, document));
    int pages = poppler_document_get_n_pages(document);
    reading_add(reading->dc, "extent",
                arena_printf(reading->arena, "%d page%s", pages, pages == 1 ? "" : "s"), NULL,
                NULL);
    for (int i = 0; i < MIN(pages, MOST_PAGES) && reading->text->len < MOST_TEXT; i++) {
        g_autoptr(GObject) page = G_OBJECT(poppler_document_get_page(document, i));
        g_autofree char *text = page ? poppler_page_get_text(POPPLER_PAGE(page)) : NULL;
        g_string_append_printf(reading->text, "%s\n", text ? text : "");
    }
    return true;
}
