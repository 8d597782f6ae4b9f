#include "gateway/frontends/api/facets.h"

#include "gateway/frontends/api/request.h"
#include "gateway/frontends/narrowing.h"
#include "gateway/search/facets.h"

/* Each value's link repeats the request, so the values of a long one have none. */
enum { LONGEST_LINK = 4000 };

static json_t *value_as_json(const char *link_start, const facet_value *value)
{
    g_autofree char *escaped = g_uri_escape_string(value->text, NULL, false);
    return json_pack("{s:s, s:I, s:o*}", "value", value->text, "count", (json_int_t)value->count,
                     "link", link_start ? json_sprintf("%s%s", link_start, escaped) : NULL);
}

static json_t *facet_as_json(const search_form *form, const result_page *page, facet which,
                             const GPtrArray *values, size_t most)
{
    const char *key = narrowing_key(which);
    const char *link = search_form_link(form, SEARCH_PATH, "list", "", key, "", NULL);
    const char *link_start =
        strlen(link) <= LONGEST_LINK ? arena_printf(form->given.arena, "%s&%s=", link, key) : NULL;
    json_t *listed = json_array();
    for (guint i = 0; i < values->len && (i < most || which == FACET_SOURCE); i++)
        json_array_append_new(listed, value_as_json(link_start, values->pdata[i]));
    return json_pack("{s:s, s:b, s:o}", "parameter", key, "exact",
                     facets_scope(page, facet_bit(which)) == FACETS_OF_ALL, "values", listed);
}

json_t *api_facets(const search_form *form, const result_page *page, size_t most)
{
    g_autoptr(facet_counts) counted = facets_of(page, false);
    json_t *all = json_object();
    for (facet each = 0; each < FACET_COUNT; each++)
        if (!search_form_is_narrowed_by(form, each))
            json_object_set_new(all, narrowing_key(each) + strlen("with-"),
                                facet_as_json(form, page, each, counted->values[each], most));
    return all;
}
