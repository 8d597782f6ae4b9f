#include "gateway/frontends/web/facet_values.h"

#include "gateway/frontends/narrowing.h"
#include "gateway/frontends/web/code_names.h"
#include "gateway/frontends/web/form_values.h"
#include "gateway/search/facets.h"

/* They are shown in this order. */
static const struct {
    facet which;
    const char *label;
} shown_facets[] = {
    /* Translators: This and the next six are the headings under which a list can be narrowed. */
    {FACET_AVAILABILITY, N_("Availability")},
    {FACET_SOURCE, N_("Library")},
    {FACET_CREATOR, N_("Creator")},
    {FACET_SUBJECT, N_("Subject")},
    {FACET_DATE, N_("Date")},
    {FACET_LANGUAGE, N_("Language")},
    {FACET_TYPE, N_("Type")},
};

static const char *name_of_availability(const exchange *exchange, const char *value)
{
    return g_str_equal(value, AVAILABLE_ONLINE) ? translate(exchange->language, "Online")
           : g_str_equal(value, AVAILABLE_ON_SHELF)
               ? translate(exchange->language, "On the shelf now")
               : value;
}

static const char *name_of_value(const exchange *exchange, facet which, const char *value)
{
    switch (which) {
    case FACET_LANGUAGE:
        return name_of_language(exchange, value);
    case FACET_TYPE:
        return name_of_type(exchange, value);
    case FACET_AVAILABILITY:
        return name_of_availability(exchange, value);
    case FACET_SOURCE:
        return source_title(config_source(exchange->caller.config, value));
    default:
        return value;
    }
}

static bool is_exact(const result_page *page, facet which)
{
    return facets_scope(page, facet_bit(which)) == FACETS_OF_ALL;
}

/* Every library is listed, however many they are. */
static json_t *list_values(const search_form *form, const result_page *page, facet which,
                           const GPtrArray *values)
{
    const exchange *exchange = form->exchange;
    const char *sign = is_exact(page, which) ? "" : "+";
    json_t *shown = json_array();
    for (guint i = 0; i < values->len && (i < FACET_VALUES || which == FACET_SOURCE); i++) {
        const facet_value *each = values->pdata[i];
        json_array_append_new(
            shown,
            json_pack("{s:s, s:s, s:s}", "value", name_of_value(exchange, which, each->text),
                      "count", arena_printf(exchange->arena, "%zu%s", each->count, sign), "link",
                      search_form_link(form, "/", narrowing_key(which), each->text, NULL)));
    }
    return shown;
}

/* A value that all the counted hits have seldom narrows the list. But a reader who needs a copy
 * online is offered that unless it is sure to change nothing. */
static bool can_narrow(const result_page *page, facet which, const GPtrArray *values)
{
    if (values->len != 1 || which == FACET_SOURCE)
        return values->len > 1;
    size_t count = ((const facet_value *)values->pdata[0])->count;
    return count <
           (which == FACET_AVAILABILITY ? page->hit_total : facets_counted(page, facet_bit(which)));
}

/* It adds those that it lists to `listed`. */
static json_t *list_facets(const search_form *form, const result_page *page, facet_set *listed)
{
    g_autoptr(facet_counts) counted = facets_of(page, false);
    json_t *all = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(shown_facets); i++) {
        facet which = shown_facets[i].which;
        if (search_form_is_narrowed_by(form, which) ||
            !can_narrow(page, which, counted->values[which]))
            continue;
        *listed |= facet_bit(which);
        json_array_append_new(
            all, json_pack("{s:s, s:o}", "label",
                           translate(form->exchange->language, shown_facets[i].label), "values",
                           list_values(form, page, which, counted->values[which])));
    }
    return all;
}

static json_t *list_filters(const search_form *form)
{
    const exchange *exchange = form->exchange;
    json_t *all = json_array();
    if (form->heading && search_form_box(form))
        json_array_append_new(
            all, json_pack("{s:s, s:s, s:s}", "label", translate(exchange->language, "Heading"),
                           "value", form_heading_label(form), "link",
                           search_form_link(form, "/", HEADING_KEY, "", "work", "", NULL)));
    for (size_t i = 0; i < G_N_ELEMENTS(shown_facets); i++) {
        facet which = shown_facets[i].which;
        const char *value = narrowing_value(&form->given, which);
        if (search_form_is_narrowed_by(form, which))
            json_array_append_new(
                all,
                json_pack("{s:s, s:s, s:s}", "label",
                          translate(exchange->language, shown_facets[i].label), "value",
                          name_of_value(exchange, which, value), "link",
                          search_form_link(form, "/", narrowing_key(which), "", "work", "", NULL)));
    }
    return all;
}

json_t *facet_values(const search_form *form, const result_page *page)
{
    facet_set listed = 0;
    json_t *facets = form->work ? json_array() : list_facets(form, page, &listed);
    facet_scope scope = facets_scope(page, listed);
    return json_pack("{s:o, s:o, s:o?, s:b}", "filters", list_filters(form), "facets", facets,
                     "counted", scope == FACETS_OF_SAMPLE ? json_integer(page->sample->len) : NULL,
                     "counts_are_least", scope == FACETS_OF_STORES);
}
