#include "gateway/frontends/sru/scan_reply.h"

#include "gateway/frontends/sru/source_reports.h"

static void write_terms(const result_page *page, xml_writer *xml)
{
    static const char *const where_in_list[2][2] = {{"inner", "last"}, {"first", "only"}};
    xml_open(xml, "zs:terms");
    for (guint i = 0; i < page->terms->len; i++) {
        const scan_term *term = page->terms->pdata[i];
        bool is_first = i == 0 && page->has_first_term;
        bool is_last = i + 1 == page->terms->len && page->has_last_term;
        xml_open(xml, "zs:term");
        xml_element(xml, "zs:value", term->value);
        if (term->counted)
            xml_number_element(xml, "zs:numberOfRecords", term->count);
        xml_element(xml, "zs:displayTerm", term->display ? term->display : term->value);
        xml_element(xml, "zs:whereInList", where_in_list[is_first][is_last]);
        xml_close(xml);
    }
    xml_close(xml);
}

void scan_reply_write(const sru_reply *reply, xml_writer *xml)
{
    sru_open_reply(xml, reply->request);
    if (reply->page && reply->page->terms->len > 0)
        write_terms(reply->page, xml);
    sru_write_problems(xml, reply);
    if (sru_open_extra_data(xml, reply)) {
        if (reply->page)
            sru_write_sources(xml, reply->page);
        if (reply->page && reply->request->debug)
            sru_write_debug(xml, reply->page);
        xml_close(xml);
    }
    xml_close(xml);
}
