#include "gateway/frontends/feed/rss.h"

#include "base/text/text.h"
#include "base/timestamp.h"
#include "records/citation/openurl.h"
#include "records/dc/dcxml.h"
#include "records/marc/marc_text.h"

/* A feed reader shows an item as new when its id changes. So the id is the DOI if there is one,
 * since that stays the same when holders come and go. Otherwise it is the record's id at the first
 * source that has it. No id is used twice in one feed. */
static const char *item_id(const rss_channel *channel, const hit *hit, record *found,
                           GHashTable *used)
{
    arena *arena = found->arena;
    const char *doi = citation_of(record_marc(found)).parts[CITE_DOI];
    const char *id =
        doi ? arena_printf(arena, "info:doi/%s", arena_take(arena, g_ascii_strdown(doi, -1)))
            : NULL;
    if (id && g_hash_table_add(used, g_strdup(id)))
        return id;
    for (guint i = 0; i < channel->sources->len; i++) {
        for (const holder *each = hit->holders; each; each = each->next) {
            const source_settings *source = channel->sources->pdata[i];
            const char *own = !g_str_equal(each->source->name, source->name) ? NULL
                              : each->harvested_id                           ? each->harvested_id
                                                                             : each->id;
            id = own ? arena_printf(arena, "urn:srugate:%s:%s", each->source->name, own) : NULL;
            if (id && g_hash_table_add(used, g_strdup(id)))
                return id;
        }
    }
    return arena_printf(
        arena, "urn:srugate:md5:%s",
        arena_take(arena, g_compute_checksum_for_bytes(G_CHECKSUM_MD5, hit->original.bytes)));
}

/* Feed readers treat the description as HTML. */
static void write_description(record *found, xml_writer *xml)
{
    static const dc_element shown[] = {DC_CREATOR, DC_SOURCE, DC_PUBLISHER, DC_DATE,
                                       DC_DESCRIPTION};
    g_autoptr(GString) html = g_string_new(NULL);
    g_auto(xml_writer) inner = xml_writer_on(html);
    const dc_record *dc = record_dc(found);
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        xml_element(&inner, "p", dc_first(dc, shown[i]));
    for (const dc_value *each = dc->values[DC_IDENTIFIER]; each; each = each->next) {
        if (!text_is_web_address(each->text))
            continue;
        xml_open(&inner, "p");
        xml_open(&inner, "a");
        xml_attribute(&inner, "href", each->text);
        xml_text(&inner, each->text);
        xml_close(&inner);
        xml_close(&inner);
    }
    xml_element(xml, "description", html->str);
}

static void write_date(record *found, xml_writer *xml)
{
    date_span span;
    if (!marc_date_span(record_marc(found), &span))
        return;
    g_autoptr(GDateTime) day = g_date_time_new_utc(span.first / DATE_YEAR, span.first / 100 % 100,
                                                   span.first % 100, 0, 0, 0);
    if (day)
        xml_element(xml, "pubDate",
                    timestamp_write_for_http(found->arena, g_date_time_to_unix(day)));
}

static void write_item(const rss_channel *channel, const hit *hit, GHashTable *used,
                       xml_writer *xml)
{
    g_autoptr(record) found = hit_record(hit);
    const dc_record *dc = record_dc(found);
    xml_open(xml, "item");
    xml_element(xml, "title", dc_first(dc, DC_TITLE));
    xml_element(xml, "link",
                openurl_of(found, NULL, hit->holders->source->name, channel->resolver));
    xml_open(xml, "guid");
    xml_attribute(xml, "isPermaLink", "false");
    xml_text(xml, item_id(channel, hit, found, used));
    xml_close(xml);
    write_date(found, xml);
    write_description(found, xml);
    /* Feed readers would show dc:title and dc:description in the place of the item's own. */
    for (dc_element element = 0; element < DC_COUNT; element++)
        for (const dc_value *each = dc->values[element];
             each && element != DC_TITLE && element != DC_DESCRIPTION; each = each->next)
            xml_element(xml, dc_prefixed_name(element), each->text);
    xml_close(xml);
}

static void write_link(xml_writer *xml, const char *relation, const char *type, const char *url)
{
    xml_open(xml, "atom:link");
    xml_attribute(xml, "rel", relation);
    xml_attribute(xml, "type", type);
    xml_attribute(xml, "href", url);
    xml_close(xml);
}

static void write_channel_details(const rss_channel *channel, const result_page *page,
                                  xml_writer *xml)
{
    g_autofree char *title = g_strdup_printf("%s: %s", channel->title, channel->query);
    g_autoptr(GString) about = g_string_new("The newest records for ");
    xml_escape(about, channel->query);
    for (guint i = 0; i < page->reports->len; i++) {
        const source_report *report = page->reports->pdata[i];
        if (!source_report_is_complete(report))
            g_string_append_printf(about, "; %s is missing, in whole or part (%s)",
                                   report->source->name, source_report_state_name(report));
    }
    xml_element(xml, "title", title);
    xml_element(xml, "link", channel->search_url);
    xml_element(xml, "description", about->str);
    write_link(xml, "self", "application/rss+xml", channel->url);
    write_link(xml, "search", OPENSEARCH_TYPE, channel->description_url);
    xml_number_element(xml, "opensearch:totalResults", page->total);
    xml_number_element(xml, "opensearch:startIndex", page->start);
    xml_number_element(xml, "opensearch:itemsPerPage", page->hits->len);
}

struct rss_writer {
    const rss_channel *channel;
    const result_page *page;
    xml_writer xml;
    GHashTable *used; /* the items' ids */
    guint next;
};

rss_writer *rss_writer_new(const rss_channel *channel, const result_page *page, GString *out)
{
    rss_writer *self = g_new(rss_writer, 1);
    *self = (rss_writer){channel, page, xml_writer_on(g_string_append(out, XML_DECLARATION)),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), 0};
    xml_writer *xml = &self->xml;
    xml->indent = true;
    xml_open(xml, "rss");
    xml_attribute(xml, "version", "2.0");
    xml_attribute(xml, "xmlns:dc", DC_ELEMENTS_NAMESPACE);
    xml_attribute(xml, "xmlns:atom", "http://www.w3.org/2005/Atom");
    xml_attribute(xml, "xmlns:opensearch", OPENSEARCH_NAMESPACE);
    xml_open(xml, "channel");
    write_channel_details(channel, page, xml);
    return self;
}

void rss_writer_free(rss_writer *writer)
{
    xml_writer_clear(&writer->xml);
    g_hash_table_unref(writer->used);
    g_free(writer);
}

bool rss_writer_step(rss_writer *writer)
{
    if (writer->next == writer->page->hits->len) {
        xml_close(&writer->xml);
        xml_close(&writer->xml);
        return false;
    }
    const hit *hit = writer->page->hits->pdata[writer->next++];
    if (hit)
        write_item(writer->channel, hit, writer->used, &writer->xml);
    return true;
}
