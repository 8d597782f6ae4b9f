#include "gateway/protocol/search_reply.h"

#include "cql/to_xcql.h"
#include "gateway/protocol/sru_writer.h"
#include "records/openurl.h"

#include <libxml/uri.h>

#define DIAGNOSTICS_SCHEMA "info:srw/schema/1/diagnostics-v1.1"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlURI, xmlFreeURI)

typedef struct {
    const record_format *format;
    record *record;
    const char *link;
} shown_record;

static void write_content(xml_writer *xml, const void *context)
{
    const shown_record *shown = context;
    shown->format->write(shown->record, shown->link, xml);
}

static void write_surrogate(xml_writer *xml, const void *context)
{
    const sru_request *request = context;
    g_autoptr(diag) problem = diag_new(DIAG_RECORD_UNAVAILABLE, NULL, "the source cannot give it");
    sru_write_diagnostic(xml, request->version, problem);
}

static void write_provenance(xml_writer *xml, const hit *entry, const char *link)
{
    xml_open(xml, "zs:extraRecordData");
    xml_open(xml, "provenance");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    for (const holder *each = &entry->holders; each; each = each->next) {
        xml_open(xml, "source");
        xml_attribute(xml, "name", each->source->name);
        xml_attribute(xml, "id", each->id);
        xml_close(xml);
    }
    xml_element(xml, "openurl", link);
    xml_close(xml);
    xml_close(xml);
}

static void write_record(const search_reply *reply, const hit *entry, size_t position,
                         xml_writer *xml)
{
    const sru_request *request = reply->request;
    xml_open(xml, "zs:record");
    if (entry) {
        g_autoptr(record) found = hit_record(entry);
        const char *link = openurl_of(found, reply->resolver);
        shown_record shown = {request->format, found,
                              reply->database->link_in_record ? link : NULL};
        sru_write_record_data(xml, request, request->format->schema, write_content, &shown);
        xml_number_element(xml, "zs:recordPosition", position);
        write_provenance(xml, entry, link);
    } else {
        sru_write_record_data(xml, request, DIAGNOSTICS_SCHEMA, write_surrogate, request);
        xml_number_element(xml, "zs:recordPosition", position);
    }
    xml_close(xml);
}

static void write_records(const search_reply *reply, xml_writer *xml)
{
    const page *answer = reply->page;
    if (answer->hits->len > 0) {
        xml_open(xml, "zs:records");
        for (guint i = 0; i < answer->hits->len; i++)
            write_record(reply, answer->hits->pdata[i], answer->start + i, xml);
        xml_close(xml);
    }
    size_t next = answer->start + answer->hits->len;
    if (next <= answer->total && answer->problems->len == 0)
        xml_number_element(xml, "zs:nextRecordPosition", next);
}

/* The 1.1 schema, and so clients that are built from it, want xQuery in any echo. */
static void write_echo(const sru_request *request, xml_writer *xml)
{
    bool is_2_0 = request->version == SRU_2_0;
    xcql_layout layout = is_2_0 ? XCQL_OASIS : XCQL_SRW;
    if (request->problem || !cql_fits_xcql(request->query, layout))
        return;

    xml_open(xml, "zs:echoedSearchRetrieveRequest");
    xml_element(xml, "zs:version", sru_version_name(request->version));
    xml_element(xml, "zs:query", request->query_text);
    xml_open(xml, "zs:xQuery");
    cql_to_xcql(request->query, layout, xml);
    xml_close(xml);
    xml_number_element(xml, "zs:startRecord", request->start);
    xml_number_element(xml, "zs:maximumRecords", request->count);
    xml_element(xml, is_2_0 ? "zs:recordXMLEscaping" : "zs:recordPacking",
                request->as_string ? "string" : "xml");
    xml_element(xml, "zs:recordSchema", parameters_get(request->given, "recordSchema"));
    g_autoptr(xmlURI) stylesheet = request->stylesheet ? xmlParseURI(request->stylesheet) : NULL;
    xml_element(xml, "zs:stylesheet", stylesheet ? request->stylesheet : NULL);
    xml_close(xml);
}

static void write_diagnostics(const search_reply *reply, xml_writer *xml)
{
    const sru_request *request = reply->request;
    if (!reply->page) {
        sru_write_diagnostics(xml, request->version, (const diag *[]){request->problem}, 1);
        return;
    }
    const GPtrArray *problems = reply->page->problems;
    sru_write_diagnostics(xml, request->version, (const diag **)problems->pdata, problems->len);

    /* Common clients discard a page that has any diagnostic, so this one must be asked for. */
    if (problems->len == 0 && request->warn_of_partial && !page_is_complete(reply->page)) {
        g_autoptr(diag) partial =
            diag_new(DIAG_PARTIAL, NULL, "extraResponseData says what is missing");
        sru_write_diagnostics(xml, request->version, (const diag *[]){partial}, 1);
    }
}

static void write_report(const source_report *report, xml_writer *xml)
{
    xml_open(xml, "source");
    xml_attribute(xml, "name", report->source->name);
    xml_attribute(xml, "state", report_state_name(report));
    if (report->counted)
        xml_number_attribute(xml, "hits", report->hits);
    xml_number_attribute(xml, "ms", report->spent);
    if (report->problem)
        xml_number_attribute(xml, "diagnostic", report->problem->code);
    if (report->reachable < report->hits)
        xml_number_attribute(xml, "reachable", report->reachable);
    if (report->skipped > 0)
        xml_number_attribute(xml, "skipped", report->skipped);
    if (report->repairs > 0)
        xml_number_attribute(xml, "repairs", report->repairs);
    g_autofree char *shortfall = report_shortfall(report);
    if (shortfall)
        xml_text(xml, shortfall);
    xml_close(xml);
}

static void write_sources(const page *answer, xml_writer *xml)
{
    xml_open(xml, "zs:extraResponseData");
    xml_open(xml, "sources");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    xml_attribute(xml, "complete", page_is_complete(answer) ? "true" : "false");
    xml_attribute(xml, "rerun", answer->rerun ? "true" : NULL);
    for (guint i = 0; i < answer->reports->len; i++)
        write_report(answer->reports->pdata[i], xml);
    xml_close(xml);
    xml_close(xml);
}

void search_reply_write(const search_reply *reply, xml_writer *xml)
{
    sru_open_reply(xml, reply->request);
    xml_number_element(xml, "zs:numberOfRecords", reply->page ? reply->page->total : 0);
    if (reply->page)
        write_records(reply, xml);
    write_echo(reply->request, xml);
    write_diagnostics(reply, xml);
    if (reply->page)
        write_sources(reply->page, xml);
    xml_close(xml);
}
