#include "gateway/frontends/sru/facets.h"

#include "gateway/frontends/sru/writer.h"

#include <string.h>

/* Each value's link repeats the query. Once a facet's links take this many bytes, its further
 * values get none. */
enum { MOST_IN_LINKS = 64 * 1024 };

static void write_links(xml_writer *xml, facet which, const facet_value *value,
                        const result_page *page, facet_urls urls)
{
    g_autoptr(arena) scratch = arena_new();
    const char *clause = facet_clause(scratch, which, value->text, 0);
    g_autofree char *query = clause ? g_strdup_printf("(%s) and %s", page->set.query, clause)
                                    : g_strdup(page->set.query);
    g_autoptr(GString) url = g_string_new(clause ? urls.database : urls.all_sources);
    if (!clause)
        g_string_append_uri_escaped(g_string_append_c(url, '/'), value->text, NULL, false);
    g_string_append_uri_escaped(g_string_append(url, "?query="), query, NULL, false);

    xml_element(xml, "query", clause ? query : NULL);
    xml_element(xml, "requestUrl", url->str);
}

static const struct {
    const char *name;
    const char *description;
} scopes[] = {
    [FACETS_OF_ALL] = {"all", "Counts all %zu hits"},
    [FACETS_OF_STORES] = {"stores", "Counts at least %zu hits, among them all those of stores"},
    [FACETS_OF_SAMPLE] = {"fetched", "Counts the first %zu hits fetched"},
};

static void write_facet(xml_writer *xml, const facet_request *request, facet which,
                        GPtrArray *values, const result_page *page, facet_urls urls)
{
    g_autofree char *scope =
        g_strdup_printf(scopes[facets_scope(page, facet_bit(which))].description,
                        facets_counted(page, facet_bit(which)));
    xml_open(xml, "facet");
    xml_attribute(xml, "xmlns", OASIS "facetedResults");
    xml_element(xml, "facetDisplayLabel", facet_label(which));
    xml_element(xml, "facetDescription", scope);
    xml_element(xml, "index", facet_index(which));
    xml_element(xml, "relation", "=");
    xml_open(xml, "terms");
    size_t with_links = MOST_IN_LINKS / (strlen(page->set.query) + 1);
    for (size_t i = 0; i < MIN(values->len - (request->start - 1), request->limits[which]); i++) {
        const facet_value *value = values->pdata[request->start - 1 + i];
        xml_open(xml, "term");
        xml_element(xml, "actualTerm", value->text);
        if (i < with_links)
            write_links(xml, which, value, page, urls);
        xml_number_element(xml, "count", value->count);
        xml_close(xml);
    }
    xml_close(xml);
    xml_close(xml);
}

void sru_write_facets(xml_writer *xml, const facet_request *request, const result_page *page,
                      const char *element, facet_urls urls)
{
    g_autoptr(facet_counts) all = facets_of(page, request->by_text);
    g_autoptr(facet_counts) counted = facet_counts_head(all, facet_request_selection(request).most);
    bool is_open = false;
    for (facet which = 0; which < FACET_COUNT; which++) {
        if (request->limits[which] == 0 || counted->values[which]->len < request->start)
            continue;
        if (!is_open) {
            xml_open(xml, element);
            xml_attribute(xml, "xmlns", OASIS "facetedResults");
        }
        is_open = true;
        write_facet(xml, request, which, counted->values[which], page, urls);
    }
    if (is_open)
        xml_close(xml);
}

void sru_write_facet_scope(xml_writer *xml, const facet_request *request, const result_page *page)
{
    facet_set asked = 0;
    for (facet which = 0; which < FACET_COUNT; which++)
        asked |= request->limits[which] > 0 ? facet_bit(which) : 0;
    xml_open(xml, "facets");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    xml_attribute(xml, "scope", scopes[facets_scope(page, asked)].name);
    xml_number_attribute(xml, "counted", facets_counted(page, asked));
    xml_close(xml);
}
