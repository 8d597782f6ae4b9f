#include "gateway/frontends/z3950/scan.h"

#include <yaz/diagbib1.h>
#include <yaz/pquery.h>

/* BER adds no more than this many bytes to a response, and to each of its entries. */
enum { RESPONSE_OVERHEAD = 64, ENTRY_OVERHEAD = 32 };

static bool check_window(const Z_ScanRequest *asked, Odr_int position, diag **problem)
{
    Odr_int count = *asked->numberOfTermsRequested;
    if (asked->stepSize && *asked->stepSize != 0)
        return diag_fail_bib1(problem, YAZ_BIB1_ONLY_ZERO_STEP_SIZE_SUPPORTED_FOR_SCAN, NULL,
                              "a scan lists every term");
    if (count < 0)
        return diag_fail_bib1(problem, YAZ_BIB1_SCAN_MALFORMED_SCAN, NULL,
                              "the number of terms is negative");
    return (position >= 0 && position - 1 <= count) ||
           diag_fail(problem, DIAG_SCAN_POSITION, NULL,
                     "the position goes from 0 to the number of terms plus 1");
}

cql_query *z_read_scan(const Z_ScanRequest *asked, const rpn_reader *reader,
                       search_request *request, diag **problem)
{
    Odr_int position = asked->preferredPositionInResponse ? *asked->preferredPositionInResponse : 1;
    if (!check_window(asked, position, problem))
        return NULL;
    cql_query *query =
        cql_from_rpn_scan(asked->termListAndStartPoint, asked->attributeSet, reader, problem);
    request->query = query;
    request->start = (size_t)MIN(position, G_MAXINT);
    request->count = (size_t)MIN(*asked->numberOfTermsRequested, G_MAXINT);
    return query;
}

static Z_ListEntries *begin_response(ODR odr, Z_ScanResponse *response)
{
    response->stepSize = odr_intdup(odr, 0);
    response->scanStatus = odr_intdup(odr, Z_Scan_failure);
    response->numberOfEntriesReturned = odr_intdup(odr, 0);
    response->positionOfTerm = NULL;
    response->entries = odr_malloc(odr, sizeof *response->entries);
    *response->entries = (Z_ListEntries){0};
    return response->entries;
}

void z_write_scan_failure(const z_writer *writer, const diag *problem, Z_ScanResponse *response)
{
    Z_ListEntries *list = begin_response(writer->odr, response);
    list->num_nonsurrogateDiagnostics = 1;
    list->nonsurrogateDiagnostics = z_diagnostic_list(writer, problem);
}

/* Adds the entry's size to `*size`. */
static Z_Entry *write_entry(const z_writer *writer, const scan_term *term, size_t *size)
{
    ODR odr = writer->odr;
    const char *value = z_write_text(writer, term->value);
    Z_TermInfo *info = odr_malloc(odr, sizeof *info);
    *info = (Z_TermInfo){
        .term = z_Term_create(odr, Z_Term_general, value, strlen(value)),
        .displayTerm = z_write_text(writer, term->display ? term->display : term->value),
        .globalOccurrences = term->counted ? odr_intdup(odr, (Odr_int)term->count) : NULL};
    *size += ENTRY_OVERHEAD + strlen(value) + strlen(info->displayTerm);
    Z_Entry *entry = odr_malloc(odr, sizeof *entry);
    *entry = (Z_Entry){Z_Entry_termInfo, {info}};
    return entry;
}

/* A missing source is told by the status alone, because ZOOM takes any diagnostic for a failure. */
static int status_of(const result_page *page, size_t count, size_t written)
{
    if (written < page->terms->len)
        return Z_Scan_partial_2;
    for (guint i = 0; i < page->reports->len; i++)
        if (((const source_report *)page->reports->pdata[i])->problem)
            return Z_Scan_partial_4;
    return written < count ? Z_Scan_partial_5 : Z_Scan_success;
}

void z_write_scan(const z_writer *writer, const result_page *page, size_t count,
                  size_t message_size, Z_ScanResponse *response)
{
    if (page->problems->len > 0) {
        z_write_scan_failure(writer, page->problems->pdata[0], response);
        return;
    }
    Z_ListEntries *list = begin_response(writer->odr, response);
    list->entries = odr_malloc(writer->odr, (page->terms->len + 1) * sizeof(Z_Entry *));
    size_t size = RESPONSE_OVERHEAD + (response->referenceId ? response->referenceId->len : 0);
    for (guint i = 0; i < page->terms->len; i++) {
        list->entries[i] = write_entry(writer, page->terms->pdata[i], &size);
        if (size > message_size)
            break;
        list->num_entries++;
    }
    *response->scanStatus = status_of(page, count, list->num_entries);
    *response->numberOfEntriesReturned = list->num_entries;
    response->positionOfTerm = odr_intdup(writer->odr, (Odr_int)page->term_position);
}
