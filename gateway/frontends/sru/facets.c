#include "gateway/frontends/sru/facets.h"

#include "base/text/text.h"
#include "gateway/frontends/sru/writer.h"

#include <string.h>

enum { DEFAULT_LIMIT = 10 };

/* Each value's link repeats the query. Past this many bytes of them, a facet's values have none. */
enum { MOST_IN_LINKS = 64 * 1024 };

static bool refuse(const char *name, diag **problem)
{
    return diag_fail(
        problem, DIAG_PARAMETER_VALUE, name,
        "facets are asked for as in facetLimit=10,5:dc.subject&facetStart=1&facetSort=recordCount, "
        "on creator, subject, date, language, type and source");
}

/* `index` is NULL for all that are not named. */
static bool set_limit(facet_request *self, bool named[FACET_COUNT], const char *index,
                      const char *number)
{
    size_t limit = DEFAULT_LIMIT;
    facet only = index ? facet_named(index) : 0;
    if ((number && !text_to_count(number, &limit)) || only == FACET_COUNT)
        return false;
    for (facet each = 0; each < FACET_COUNT; each++)
        if (index ? each == only : !named[each])
            self->limits[each] = limit;
    named[only] |= index != NULL;
    return true;
}

/* Items are "10", "5:dc.subject" or "dc.subject". */
static bool read_limits(facet_request *self, bool named[FACET_COUNT], const char *text)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++) {
        char *colon = strchr(g_strstrip(*item), ':');
        if (colon)
            *colon = '\0';
        bool is_number = g_ascii_isdigit(**item);
        if (!set_limit(self, named,
                       colon       ? colon + 1
                       : is_number ? NULL
                                   : *item,
                       colon || is_number ? *item : NULL))
            return false;
    }
    return true;
}

bool facet_request_read(const parameters *given, facet_request *request, diag **problem)
{
    bool named[FACET_COUNT] = {0};
    *request = (facet_request){.start = 1};
    for (const parameter *each = given->first; each; each = each->next) {
        const char *index = text_after(each->name, "facetLimit:");
        if (*each->value && (index ? !set_limit(request, named, index, each->value)
                                   : text_is_one_of(each->name, "facetLimit") &&
                                         !read_limits(request, named, each->value)))
            return refuse("facetLimit", problem);
    }
    const char *start = parameters_get(given, "facetStart");
    const char *order = parameters_get(given, "facetSort");
    if (start && (!text_to_count(start, &request->start) || request->start == 0))
        return refuse("facetStart", problem);
    if (order && !text_is_one_of(order, "recordCount alphanumeric"))
        return refuse("facetSort", problem);
    request->by_text = order && text_is_one_of(order, "alphanumeric");
    for (facet each = 0; each < FACET_COUNT; each++)
        request->is_asked |= request->limits[each] > 0;
    return true;
}

static void write_links(xml_writer *xml, facet which, const facet_value *value,
                        const result_page *answer, const char *const urls[2])
{
    g_autofree char *clause = facet_clause(which, value->text);
    g_autofree char *query = clause ? g_strdup_printf("(%s) and %s", answer->set.query, clause)
                                    : g_strdup(answer->set.query);
    g_autoptr(GString) url = g_string_new(urls[!clause]);
    if (!clause)
        g_string_append_uri_escaped(g_string_append_c(url, '/'), value->text, NULL, false);
    g_string_append_uri_escaped(g_string_append(url, "?query="), query, NULL, false);

    xml_element(xml, "query", clause ? query : NULL);
    xml_element(xml, "requestUrl", url->str);
}

static bool counts_all(const result_page *answer)
{
    return answer->sample->len == answer->total;
}

static void write_facet(xml_writer *xml, const facet_request *request, facet which,
                        GPtrArray *values, const result_page *answer, const char *const urls[2])
{
    g_autofree char *scope = g_strdup_printf(
        counts_all(answer) ? "Counts all %u hits" : "Counts the first %u hits fetched",
        answer->sample->len);
    if (request->by_text)
        facet_sort_by_text(values);
    xml_open(xml, "facet");
    xml_attribute(xml, "xmlns", OASIS "facetedResults");
    xml_element(xml, "facetDisplayLabel", facet_label(which));
    xml_element(xml, "facetDescription", scope);
    xml_element(xml, "index", facet_index(which));
    xml_element(xml, "relation", "=");
    xml_open(xml, "terms");
    size_t with_links = MOST_IN_LINKS / (strlen(answer->set.query) + 1);
    for (size_t i = 0; i < MIN(values->len - (request->start - 1), request->limits[which]); i++) {
        const facet_value *value = values->pdata[request->start - 1 + i];
        xml_open(xml, "term");
        xml_element(xml, "actualTerm", value->text);
        if (i < with_links)
            write_links(xml, which, value, answer, urls);
        xml_number_element(xml, "count", value->count);
        xml_close(xml);
    }
    xml_close(xml);
    xml_close(xml);
}

void sru_write_facets(xml_writer *xml, const facet_request *request, const result_page *page,
                      const char *element, const char *const urls[2])
{
    g_autoptr(facets) counted = facets_of(page->sample);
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

void sru_write_facet_scope(xml_writer *xml, const result_page *page)
{
    xml_open(xml, "facets");
    xml_attribute(xml, "xmlns", SRUGATE_NAMESPACE);
    xml_attribute(xml, "scope", counts_all(page) ? "all" : "fetched");
    xml_number_attribute(xml, "counted", page->sample->len);
    xml_close(xml);
}
