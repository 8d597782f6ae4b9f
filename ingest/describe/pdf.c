/* Reads a PDF with Poppler. Its XMP counts first, and its properties fill in what that lacks. */
#include "base/error.h"
#include "base/text/text.h"
#include "ingest/describe/extractor_private.h"
#include "ingest/describe/hyphens.h"

#include <poppler.h>
#include <string.h>

enum { MOST_PAGES = 40 };

static void add_date(dc_record *dc, const char *term, GDateTime *taken)
{
    g_autoptr(GDateTime) date = taken;
    g_autofree char *day = date ? g_date_time_format(date, "%F") : NULL;
    description_add(dc, term, day, NULL, NULL);
}

static dc_record *read_properties(arena *arena, PopplerDocument *pdf)
{
    dc_record *dc = dc_new(arena);
    const char *subject = arena_take(arena, poppler_document_get_subject(pdf));
    const char *keywords = arena_take(arena, poppler_document_get_keywords(pdf));
    description_add(dc, "title", arena_take(arena, poppler_document_get_title(pdf)), NULL, NULL);
    description_add_names(dc, arena_take(arena, poppler_document_get_author(pdf)));
    description_add(dc, "description", subject, NULL, NULL);
    description_add_keywords(dc, keywords);
    description_add_doi(dc, subject, NULL);
    description_add_doi(dc, keywords, NULL);
    add_date(dc, "created", poppler_document_get_creation_date_time(pdf));
    add_date(dc, "modified", poppler_document_get_modification_date_time(pdf));
    return dc;
}

/* Damaged XMP is common, and is passed over. */
static bool read_xmp(dc_record *dc, PopplerDocument *pdf, GError **error)
{
    g_autofree char *xmp = poppler_document_get_metadata(pdf);
    g_autoptr(GError) fault = NULL;
    g_autoptr(xmlDoc) tree = xmp ? extractor_parse_xml(xmp, strlen(xmp), &fault) : NULL;
    if (fault && fault->code == ERROR_XML_LIMIT)
        return error_fail(error, "%s", fault->message);
    if (tree)
        rdf_add(dc, xmlDocGetRootElement(tree), "", NULL);
    /* Many programs copy the whole of the property Author into the list's one item. */
    const dc_value *names = dc->values[DC_CREATOR];
    if (names && !names->next) {
        dc_take(dc, DC_CREATOR);
        description_add_names(dc, names->text);
    }
    return true;
}

/* Poppler's text has little spare space, so no page is read that would be cut off anyway. */
static void read_pages(extracted_document *self, PopplerDocument *pdf, int count)
{
    size_t most = MIN(self->most_text, EXTRACTION_LONGEST_TEXT + EXTRACTION_LONGEST_TEXT / 8);
    for (int i = 0; i < count && self->text->len < most; i++) {
        g_autoptr(GObject) page = G_OBJECT(poppler_document_get_page(pdf, i));
        g_autofree char *text = page ? poppler_page_get_text(POPPLER_PAGE(page)) : NULL;
        g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
        g_string_append_c(g_string_append(self->text, valid), '\n');
    }
    if (self->content)
        self->content->is_text_cut = self->text->len >= most;
    hyphens_join_lines(self->text);
}

bool pdf_extract(extracted_document *document, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GObject) opened =
        G_OBJECT(poppler_document_new_from_bytes(document->bytes, NULL, &fault));
    PopplerDocument *pdf = POPPLER_DOCUMENT(opened);
    if (!pdf)
        return g_error_matches(fault, POPPLER_ERROR, POPPLER_ERROR_ENCRYPTED)
                   ? document_fail(error, DOCUMENT_ENCRYPTED,
                                   "the PDF is encrypted; save a copy without a password")
                   : error_fail(error, "the PDF is damaged");
    document->media_type = "application/pdf";
    if (!read_xmp(document->dc, pdf, error))
        return false;
    description_fill(document->dc, read_properties(document->arena, pdf));
    int pages = poppler_document_get_n_pages(pdf);
    description_add(document->dc, "extent",
                    arena_printf(document->arena, "%d page%s", pages, plural_ending(pages)), NULL,
                    NULL);
    read_pages(document, pdf, document->content ? pages : MIN(pages, MOST_PAGES));
    return true;
}
