#include "gateway/frontends/sru/source_reports.h"

#include "gateway/frontends/sru/writer.h"
#include "records/marc/holding.h"

static void open_report(xml_writer *xml, const source_report *report)
{
    xml_open(xml, "source");
    xml_attribute(xml, "name", report->source->name);
    xml_attribute(xml, "state", source_report_state_name(report));
    if (report->counted)
        xml_number_attribute(xml, "hits", source_report_hits(report));
    xml_number_attribute(xml, "ms", report->spent);
}

static void write_report(xml_writer *xml, const source_report *report)
{
    open_report(xml, report);
    if (report->problem)
        xml_number_attribute(xml, "diagnostic", report->problem->code);
    if (report->reachable < report->hits)
        xml_number_attribute(xml, "reachable", report->reachable);
    if (report->skipped > 0)
        xml_number_attribute(xml, "skipped", report->skipped);
    if (report->repairs > 0)
        xml_number_attribute(xml, "repairs", report->repairs);
    g_autofree char *message = source_report_message(report);
    if (message)
        xml_text(xml, message);
    xml_close(xml);
}

void sru_write_sources(xml_writer *xml, const result_page *page)
{
    xml_open(xml, "sources");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    xml_attribute(xml, "complete", result_page_is_complete(page) ? "true" : "false");
    xml_attribute(xml, "rerun", page->set.rerun ? "true" : NULL);
    for (guint i = 0; i < page->reports->len; i++)
        write_report(xml, page->reports->pdata[i]);
    xml_close(xml);
}

static void write_merges(xml_writer *xml, const result_page *page, const source_settings *source)
{
    for (guint i = 0; i < page->hits->len; i++) {
        const hit *hit = page->hits->pdata[i];
        for (const holder *each = hit ? hit->holders : NULL; each; each = each->next) {
            if (each->source != source || !each->reason)
                continue;
            xml_open(xml, "merge");
            xml_attribute(xml, "id", each->id);
            xml_number_attribute(xml, "position", page->start + i);
            xml_attribute(xml, "reason", each->reason);
            xml_close(xml);
        }
    }
}

void sru_write_debug(xml_writer *xml, const result_page *page)
{
    xml_open(xml, "debug");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        g_autofree char *shortfall = source_report_shortfall(report);
        open_report(xml, report);
        xml_number_attribute(xml, "fetched", report->fetched);
        xml_number_attribute(xml, "repairs", report->repairs);
        xml_number_attribute(xml, "merged", report->merged);
        xml_element(xml, "query", report->native);
        xml_element(xml, "missing", shortfall);
        write_merges(xml, page, report->source);
        xml_close(xml);
    }
    xml_close(xml);
}

static void write_holding(xml_writer *xml, const holding *copy)
{
    xml_open(xml, "holding");
    xml_attribute(xml, "library", copy->library);
    xml_attribute(xml, "location", copy->location);
    xml_attribute(xml, "callNumber", copy->call_number);
    xml_attribute(xml, "barcode", copy->barcode);
    xml_attribute(xml, "due", copy->due);
    xml_attribute(xml, "status", holding_status_name(copy));
    xml_close(xml);
}

void sru_write_provenance(xml_writer *xml, const hit *hit, const char *link)
{
    xml_open(xml, "provenance");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    for (const holder *each = hit->holders; each; each = each->next) {
        xml_open(xml, "source");
        xml_attribute(xml, "name", each->source->name);
        xml_attribute(xml, "id", each->id);
        xml_attribute(xml, "origin", each->harvested_id);
        for (guint i = 0; each->holdings && i < each->holdings->len; i++)
            write_holding(xml, &g_array_index(each->holdings, holding, i));
        xml_close(xml);
    }
    for (const possible_holder *each = hit->possible_holders; each; each = each->next) {
        xml_open(xml, "possibleHolder");
        xml_attribute(xml, "name", each->source->name);
        xml_attribute(xml, "doubt", holder_doubt_name(each->doubt));
        xml_close(xml);
    }
    xml_element(xml, "openurl", link);
    xml_close(xml);
}
