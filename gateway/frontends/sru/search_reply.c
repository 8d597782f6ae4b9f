#include "gateway/frontends/sru/search_reply.h"

#include "base/append.h"
#include "cql/to_xcql.h"
#include "gateway/frontends/sru/facets.h"
#include "gateway/frontends/sru/record_identifier.h"
#include "gateway/frontends/sru/source_reports.h"
#include "records/citation/openurl.h"

static void write_content(xml_writer *xml, const void *shown)
{
    hit_schema_write(shown, xml);
}

static void write_markup(xml_writer *xml, const void *markup)
{
    xml_markup(xml, markup);
}

static void write_in_user_schema(xml_writer *xml, const sru_request *request,
                                 const shown_hit *shown, GError **failure)
{
    g_autofree char *output = hit_schema_transform(shown, *failure ? NULL : failure);
    if (output)
        sru_write_record_data(xml, request, request->schema.identifier, write_markup, output);
    else
        sru_write_surrogate(xml, request, DIAG_RECORD_NOT_IN_SCHEMA,
                            "the stylesheet has failed; srugate's log says why");
}

static void write_work(xml_writer *xml, arena *arena, const result_page *page,
                       const page_work *work)
{
    xml_open(xml, "work");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    xml_attribute(xml, "id", work->id ? work_id_text(arena, work->id) : NULL);
    xml_number_attribute(xml, "editions", work->edition_count);
    xml_attribute(xml, "complete", result_page_is_all_grouped(page) ? "true" : "false");
    xml_close(xml);
}

/* Says among how many hits editions have been looked for. */
static void write_grouping(xml_writer *xml, const result_page *page)
{
    xml_open(xml, "grouping");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    xml_number_attribute(xml, "hits", page->hit_total);
    xml_number_attribute(xml, "grouped", page->grouped);
    xml_close(xml);
}

/* The schemas of 1.2 and 2.0 have these two elements in opposite orders. */
static void write_place(xml_writer *xml, sru_version version, const char *identifier,
                        size_t position)
{
    xml_element(xml, "zs:recordIdentifier", version == SRU_2_0 ? identifier : NULL);
    xml_number_element(xml, "zs:recordPosition", position);
    xml_element(xml, "zs:recordIdentifier", version == SRU_1_2 ? identifier : NULL);
}

void search_reply_add(const sru_reply *reply, size_t index, xml_writer *xml, GError **failure)
{
    const sru_request *request = reply->request;
    const hit *hit = reply->page->hits->pdata[index];
    size_t position = reply->page->start + index;
    xml_open(xml, "zs:record");
    if (hit) {
        g_autoptr(record) found = hit_record(hit);
        const char *link = openurl_of(found, NULL, hit->holders->source->name,
                                      exchange_resolver(reply->exchange, reply->database));
        shown_hit shown = {&request->schema, hit, found,
                           reply->database->link_in_record ? link : NULL};
        if (request->schema.user)
            write_in_user_schema(xml, request, &shown, failure);
        else
            sru_write_record_data(xml, request, request->schema.identifier, write_content, &shown);
        write_place(xml, request->version, record_identifier_of(found->arena, hit), position);
        xml_open(xml, "zs:extraRecordData");
        sru_write_provenance(xml, hit, link);
        if (result_page_work(reply->page, index))
            write_work(xml, found->arena, reply->page, result_page_work(reply->page, index));
        xml_close(xml);
    } else {
        sru_write_surrogate(xml, request, DIAG_RECORD_UNAVAILABLE, "the source cannot give it");
        xml_number_element(xml, "zs:recordPosition", position);
    }
    xml_close(xml);
}

/* Growing a reply bit by bit would copy it over and over. */
static void reserve_reply(GString *out, const result_page *page)
{
    enum { AROUND_A_RECORD = 2000, GROWTH_IN_XML = 3, LONGEST_GUESSED = 10000, MOST_GUESSED = 50 };
    size_t size = 0;
    for (guint i = 0; i < MIN(page->hits->len, MOST_GUESSED); i++) {
        const hit *each = page->hits->pdata[i];
        size += each ? AROUND_A_RECORD + GROWTH_IN_XML * MIN(g_bytes_get_size(each->original.bytes),
                                                             LONGEST_GUESSED)
                     : 0;
    }
    append_end(out, append_begin(out, size));
}

static void end_records(const result_page *page, xml_writer *xml)
{
    if (page->hits->len > 0)
        xml_close(xml);
    size_t next = page->start + page->hits->len;
    if (next <= page->total && page->problems->len == 0)
        xml_number_element(xml, "zs:nextRecordPosition", next);
}

/* SRU 1.1's schema requires xQuery in an echo, and so do clients that are generated from it. A
 * query that XCQL cannot express therefore gets no echo. */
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
    xml_number_element(xml, "zs:startRecord", request->request.start);
    xml_number_element(xml, "zs:maximumRecords", request->request.count);
    xml_element(xml, is_2_0 ? "zs:recordXMLEscaping" : "zs:recordPacking",
                request->as_string ? "string" : "xml");
    xml_element(xml, "zs:recordSchema", parameters_get(request->given, "recordSchema"));
    xml_element(xml, "zs:sortKeys", parameters_get(request->given, "sortKeys"));
    xml_element(xml, "zs:stylesheet",
                request->stylesheet && xml_is_uri(request->stylesheet) ? request->stylesheet
                                                                       : NULL);
    xml_close(xml);
}

/* The id alone would lead to all the works, and not to the editions of one. */
static bool has_id(const result_page *page)
{
    return *page->set.id && !page->is_of_one_work && page->problems->len == 0;
}

static size_t lifetime_in_seconds(const result_page *page)
{
    return MAX(page->set.lifetime / 1000, 1);
}

static void write_facets(const sru_reply *reply, const char *element, xml_writer *xml)
{
    facet_urls urls = {exchange_database_url(reply->exchange, reply->database),
                       exchange_database_url(reply->exchange, &(database_settings){.name = ""})};
    if (reply->request->facets.is_asked)
        sru_write_facets(xml, &reply->request->facets, reply->page, element, urls);
}

static void write_suggestion(xml_writer *xml, const char *query)
{
    xml_open(xml, "suggestion");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    xml_text(xml, query);
    xml_close(xml);
}

static void write_extra_data(const sru_reply *reply, xml_writer *xml)
{
    sru_write_sources(xml, reply->page);
    if (reply->page->correction.query)
        write_suggestion(xml, reply->page->correction.query);
    if (reply->page->grouped > 0)
        write_grouping(xml, reply->page);
    if (reply->request->facets.is_asked && reply->page->problems->len == 0)
        sru_write_facet_scope(xml, &reply->request->facets, reply->page);
    if (reply->request->version != SRU_2_0)
        write_facets(reply, "facetedResults", xml);
    if (reply->request->debug)
        sru_write_debug(xml, reply->page);
}

static void write_source_count(const sru_reply *reply, const source_report *report, xml_writer *xml)
{
    const source_settings *source = report->source;
    xml_open(xml, "datasource");
    xml_attribute(xml, "xmlns", OASIS "searchResultAnalysis");
    xml_element(xml, "datasourceDisplayLabel", source->name);
    xml_element(xml, "datasourceDescription", source->title);
    xml_element(xml, "baseURL",
                exchange_database_url(reply->exchange, &(database_settings){.name = source->name}));
    xml_open(xml, "subqueryResults");
    xml_open(xml, "subqueryResult");
    xml_attribute(xml, "full", "true");
    xml_element(xml, "subquery", reply->page->set.query);
    xml_number_element(xml, "count", source_report_hits(report));
    xml_close(xml);
    xml_close(xml);
    xml_close(xml);
}

/* The standard has no place here for a source that failed. */
static void write_source_counts(const sru_reply *reply, xml_writer *xml)
{
    bool is_open = false;
    for (guint i = 0; i < reply->page->reports->len; i++) {
        const source_report *report = reply->page->reports->pdata[i];
        if (!report->counted)
            continue;
        if (!is_open)
            xml_open(xml, "zs:searchResultAnalysis");
        is_open = true;
        write_source_count(reply, report, xml);
    }
    if (is_open)
        xml_close(xml);
}

static void write_additions_of_2_0(const sru_reply *reply, xml_writer *xml)
{
    if (has_id(reply->page))
        xml_number_element(xml, "zs:resultSetTTL", lifetime_in_seconds(reply->page));
    g_autofree char *precision = g_strconcat("info:srw/vocabulary/resultCountPrecision/1/",
                                             result_page_precision(reply->page), NULL);
    xml_element(xml, "zs:resultCountPrecision", precision);
    write_facets(reply, "zs:facetedResults", xml);
    write_source_counts(reply, xml);
}

void search_reply_begin(const sru_reply *reply, xml_writer *xml)
{
    const result_page *page = reply->page;
    bool is_2_0 = reply->request->version == SRU_2_0;
    sru_open_reply(xml, reply->request);
    xml_number_element(xml, "zs:numberOfRecords", page ? page->total : 0);
    if (page && has_id(page)) {
        xml_element(xml, "zs:resultSetId", page->set.id);
        if (!is_2_0)
            xml_number_element(xml, "zs:resultSetIdleTime", lifetime_in_seconds(page));
    }
    if (page && page->hits->len > 0) {
        reserve_reply(xml->out, page);
        xml_open(xml, "zs:records");
    }
}

void search_reply_end(const sru_reply *reply, xml_writer *xml)
{
    const result_page *page = reply->page;
    bool is_2_0 = reply->request->version == SRU_2_0;
    if (page)
        end_records(page, xml);
    write_echo(reply->request, xml);
    sru_write_problems(xml, reply);
    if (sru_open_extra_data(xml, reply)) {
        if (page)
            write_extra_data(reply, xml);
        xml_close(xml);
    }
    if (page && is_2_0 && page->problems->len == 0)
        write_additions_of_2_0(reply, xml);
    xml_close(xml);
}

void search_reply_write(const sru_reply *reply, xml_writer *xml)
{
    search_reply_begin(reply, xml);
    search_reply_end(reply, xml);
}
