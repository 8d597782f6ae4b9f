#include "gateway/frontends/sru/facet_request.h"

#include "base/text/text.h"

#include <string.h>

enum { DEFAULT_LIMIT = 10 };

static bool refuse(const char *name, diag **problem)
{
    return diag_fail(
        problem, DIAG_PARAMETER_VALUE, name,
        "facets are asked for as in facetLimit=10,5:dc.subject&facetStart=1&facetSort=recordCount, "
        "on creator, subject, date, language, type, source and availability");
}

/* With a NULL `index`, the limit is for every facet that has not been named. Availability is given
 * only by name. */
static bool set_limit(facet_request *self, bool named[FACET_COUNT], const char *index,
                      const char *number)
{
    size_t limit = DEFAULT_LIMIT;
    facet only = index ? facet_named(index) : 0;
    if ((number && !text_to_count(number, &limit)) || only == FACET_COUNT)
        return false;
    for (facet each = 0; each < FACET_COUNT; each++)
        if (index ? each == only : !named[each] && each != FACET_AVAILABILITY)
            self->limits[each] = limit;
    named[only] |= index != NULL;
    return true;
}

/* The item is "10", "5:dc.subject" or "dc.subject". It is changed. */
static bool read_limit(facet_request *self, bool named[FACET_COUNT], char *item)
{
    char *colon = strchr(item, ':');
    if (!colon)
        return g_ascii_isdigit(*item) ? set_limit(self, named, NULL, item)
                                      : set_limit(self, named, item, NULL);
    *colon = '\0';
    return set_limit(self, named, colon + 1, item);
}

static bool read_limits(facet_request *self, bool named[FACET_COUNT], const char *text)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++)
        if (!read_limit(self, named, g_strstrip(*item)))
            return false;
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
    const char *order = parameters_get(given, "facetSort");
    if (!parameters_read_count(given, "facetStart", 1, &request->start))
        return refuse("facetStart", problem);
    if (order && !text_is_one_of(order, "recordCount alphanumeric"))
        return refuse("facetSort", problem);
    request->by_text = order && text_is_one_of(order, "alphanumeric");
    for (facet each = 0; each < FACET_COUNT; each++)
        request->is_asked |= request->limits[each] > 0;
    return true;
}

facet_selection facet_request_selection(const facet_request *request)
{
    size_t most = 0;
    for (facet each = 0; each < FACET_COUNT; each++)
        most = MAX(most, request->limits[each]);
    return (facet_selection){most ? MIN(request->start - 1 + most, MOST_FACET_VALUES) : 0,
                             request->by_text};
}
