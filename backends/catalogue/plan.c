#include "backends/catalogue/plan.h"

#include "backends/catalogue/facet_samples.h"

/* Where an `or` takes several searches, this many records of each come first. */
enum { HEAD = 10 };

/* The forms of words are worth no more searches than this. */
enum { MOST_FOR_FORMS = 4 };

static bool tests_for_or(const GPtrArray *parts)
{
    for (guint i = 0; i < parts->len; i++)
        if (part_at(parts, i)->rest && cql_features_of(part_at(parts, i)->rest) & FEATURE_BIT(OR))
            return true;
    return false;
}

/* The gateway can do without the narrower search, the forms of words and the counts of facets. */
static bool is_worth_asking(const query_plan *self, const GPtrArray *parts, cql_features lacking)
{
    const source_settings *settings = catalogue_settings(self->catalogue);
    bool is_plain = parts->len == 1 && !parts_have_filter(parts);
    if (self->asked.is_aside)
        return is_plain && settings->asks_for_title;
    if (self->asked.has_word_forms)
        return settings->sends_word_forms &&
               !(lacking & FEATURE_BIT(OR) && (parts->len > MOST_FOR_FORMS || tests_for_or(parts)));
    return is_plain || self->asked.facets.most == 0;
}

/* If it fails, the earlier plan stays. */
static bool make_parts(query_plan *self, cql_features lacking, diag **problem)
{
    g_autoptr(GPtrArray) parts = parts_new();
    if (!parts_add(parts, self->catalogue, lacking, &self->asked, problem))
        return false;
    if (!is_worth_asking(self, parts, lacking))
        return diag_fail(problem, DIAG_QUERY_FEATURE, NULL, "it cannot take the query as it is");
    g_ptr_array_unref(self->parts);
    self->parts = g_steal_pointer(&parts);
    g_ptr_array_set_size(self->next_slice, 0);
    self->lacking = lacking;
    self->is_by_years = self->has_samples = false;
    self->made_for = catalogue_settings(self->catalogue);
    g_ptr_array_add(self->descriptions, parts_describe(self->parts));
    return true;
}

bool plan_init(query_plan *plan, catalogue *catalogue, const source_query *asked, diag **problem)
{
    *plan = (query_plan){.catalogue = catalogue,
                         .asked = *asked,
                         .parts = parts_new(),
                         .descriptions = g_ptr_array_new_with_free_func(g_free),
                         .next_slice = parts_new()};
    plan->asked.query = cql_query_ref(asked->query);
    plan->asked.by_title = asked->by_title ? cql_query_ref(asked->by_title) : NULL;
    plan->asked.forms = NULL;
    return make_parts(plan, catalogue_lacking(catalogue), problem);
}

void plan_clear(query_plan *plan)
{
    g_ptr_array_unref(plan->next_slice);
    g_ptr_array_unref(plan->descriptions);
    g_ptr_array_unref(plan->parts);
    if (plan->asked.by_title)
        cql_query_unref((cql_query *)plan->asked.by_title);
    cql_query_unref((cql_query *)plan->asked.query);
}

char *plan_description(const query_plan *plan)
{
    const GPtrArray *all = plan->descriptions;
    return all->len > 0 ? all->pdata[all->len - 1]
                        : "(this depends on which system the source turns out to run)";
}

size_t plan_memory(const query_plan *plan)
{
    return parts_memory(plan->parts) + strlen(plan_description(plan));
}

bool plan_is_current(const query_plan *plan)
{
    return (plan->is_fixed || plan->made_for == catalogue_settings(plan->catalogue)) &&
           !(catalogue_lacking(plan->catalogue) & ~plan->lacking & parts_features(plan->parts));
}

plan_update_result plan_update(query_plan *plan, const cursor *shared, diag **problem)
{
    bool is_from_other_node = shared->plan.kind != PLAN_OPEN &&
                              (!plan->is_fixed || shared->plan.lacking != plan->lacking);
    if (is_from_other_node) {
        if (!make_parts(plan, shared->plan.lacking, problem))
            return PLAN_FAILED;
        plan->is_fixed = true;
        plan->has_samples =
            shared->plan.kind == PLAN_WITH_SAMPLES &&
            facet_samples_add(plan->parts, plan->catalogue, plan->lacking, &plan->asked);
        part_at(plan->parts, 0)->cursor->is_sorted = shared->is_sorted;
    }
    cql_features lacking = catalogue_lacking(plan->catalogue) | plan->refused;
    if (plan_is_current(plan))
        return is_from_other_node ? PLAN_CHANGED : PLAN_KEPT;
    if (plan->is_fixed)
        diag_set(problem, DIAG_UNAVAILABLE, NULL,
                 "it has turned out to misread this query; search again from position 1");
    return !plan->is_fixed && make_parts(plan, lacking, problem) ? PLAN_CHANGED : PLAN_FAILED;
}

/* Solr's back end finds out from an answer which words Solr passes over, and then refuses them. No
 * node can have had records from such a part, so even a fixed plan may be made again. */
static bool is_refused_by_backend(const query_plan *plan)
{
    cql_abilities abilities = catalogue_abilities(plan->catalogue, 0);
    for (guint i = 0; i < plan->parts->len && !plan->asked.is_scan; i++)
        if (!abilities.accepts(abilities.context, part_at(plan->parts, i)->sent->root))
            return true;
    return false;
}

bool plan_avoid(query_plan *plan, const diag *refusal)
{
    if (plan->next_slice->len > 0 && refusal->code != DIAG_UNAVAILABLE &&
        year_slices_skip(&plan->slices)) {
        g_ptr_array_set_size(plan->next_slice, 0);
        return true;
    }
    cql_features blamed = parts_blame(plan->parts, refusal) & ~plan->lacking;
    if (plan->asked.has_word_forms)
        blamed &= ~FEATURE_BIT(OR);
    const char *before = plan_description(plan);
    g_autoptr(diag) problem = NULL;
    if (diag_is_about_query(refusal) && !plan->is_by_years && is_refused_by_backend(plan))
        return make_parts(plan, plan->lacking, &problem);
    if (!blamed || plan->is_fixed || plan->is_by_years || plan->asked.is_aside ||
        plan->asked.is_scan || !make_parts(plan, plan->lacking | blamed, &problem))
        return false;
    plan->refused |= blamed;
    return !g_str_equal(before, plan_description(plan));
}

bool plan_is_one_search(const query_plan *plan)
{
    return plan->parts->len == 1 && !plan->is_by_years;
}

size_t plan_limit(const query_plan *plan)
{
    return parts_have_filter(plan->parts) ? plan->made_for->max_filtered : G_MAXSIZE;
}

bool plan_add_samples(query_plan *plan)
{
    if (plan->is_fixed || plan->is_by_years || plan->has_samples ||
        !facet_samples_are_needed(plan->parts, plan->catalogue, &plan->asked))
        return false;
    plan->has_samples =
        facet_samples_add(plan->parts, plan->catalogue, plan->lacking, &plan->asked);
    return plan->has_samples;
}

size_t plan_hits_of(const query_plan *plan, const search_part *part, size_t hits)
{
    return facet_samples_limit(plan->parts, part, hits, plan->catalogue, &plan->asked);
}

/* ---- Slices of years ---- */

bool plan_needs_years(const query_plan *plan, const cursor *shared, batch_order order)
{
    if (plan->is_by_years || plan->is_fixed)
        return !plan->is_by_years && shared->plan.kind == PLAN_BY_YEARS;
    return order == ORDER_OWN && parts_hits(plan->parts) > plan->asked.sort_limit &&
           year_slices_can_sort(&plan->asked.order,
                                plan->lacking | catalogue_lacking(plan->catalogue));
}

void plan_by_years(query_plan *plan)
{
    plan->lacking |= plan->is_fixed ? 0 : catalogue_lacking(plan->catalogue);
    plan->slices = year_slices_begin(&plan->asked.order, plan->lacking, parts_hits(plan->parts));
    plan->is_by_years = true;
    g_ptr_array_set_size(plan->parts, 0);
    g_ptr_array_add(plan->descriptions,
                    g_strconcat(plan_description(plan), "; asked for years in turn", NULL));
}

static void accept_slice(query_plan *self)
{
    date_bound bound = year_slices_bound(&self->slices);
    size_t hits = parts_hits(self->next_slice);
    bound.is_large_year = year_slices_is_one_year(&self->slices) && hits > self->asked.sort_limit;
    bool is_used = year_slices_accept(&self->slices, hits);
    while (is_used && self->next_slice->len > 0) {
        search_part *part = g_ptr_array_steal_index(self->next_slice, 0);
        part->bound = bound;
        g_ptr_array_add(self->parts, part);
    }
    g_ptr_array_set_size(self->next_slice, 0);
}

static bool begin_slice(query_plan *self, diag **problem)
{
    arena *memory = arena_new();
    const cql_query *whole = self->asked.query;
    g_autoptr(cql_query) query =
        cql_query_derive(whole, memory, year_slices_query(&self->slices, memory, whole->root));
    if (parts_add(self->next_slice, self->catalogue, self->lacking, &(source_query){.query = query},
                  problem))
        return true;
    if (!year_slices_skip(&self->slices))
        return false;
    g_clear_pointer(problem, diag_free);
    return begin_slice(self, problem);
}

/* ---- Positions ---- */

part_range plan_next_range(query_plan *plan, size_t first, size_t count, diag **problem)
{
    if (plan->next_slice->len > 0 && !parts_uncounted(plan->next_slice))
        accept_slice(plan);
    part_range range =
        count > 0 ? parts_find(plan->parts, plan->is_by_years ? 0 : HEAD, first) : (part_range){0};
    range.count = MIN(range.count, count);
    if (range.part)
        return range;
    if (count > 0 && plan->is_by_years && plan->next_slice->len == 0 &&
        !year_slices_have_ended(&plan->slices) && !begin_slice(plan, problem))
        return (part_range){0};
    return (part_range){parts_uncounted(plan->is_by_years ? plan->next_slice : plan->parts), 1, 0};
}

/* A back end may know its native query only once it has asked. */
static void describe_again(query_plan *self)
{
    g_autofree char *now = parts_describe(self->parts);
    if (!g_str_equal(now, plan_description(self)))
        g_ptr_array_add(self->descriptions, g_steal_pointer(&now));
}

cursor_plan plan_fix(query_plan *plan, size_t next, batch *result)
{
    bool has_all_parts = !plan->is_by_years || year_slices_have_ended(&plan->slices);
    result->hits = plan->is_by_years ? year_slices_total(&plan->slices) : parts_hits(plan->parts);
    result->reachable =
        MIN(plan_limit(plan), has_all_parts ? parts_reachable(plan->parts) : G_MAXSIZE);
    result->is_cut_by_filter = result->reachable == plan_limit(plan);
    result->has_overlaps = !plan_is_one_search(plan);
    result->may_omit |= result->has_overlaps || parts_have_filter(plan->parts);
    result->order = plan->has_samples ? ORDER_OWN : result->order;
    if (plan->is_by_years) {
        const search_part *part = parts_find(plan->parts, 0, next).part;
        result->order = ORDER_BY_YEARS;
        result->bound = part ? part->bound : year_slices_bound(&plan->slices);
    }
    if (!plan->is_fixed && !plan->is_by_years)
        describe_again(plan);
    plan->is_fixed = true;
    return (cursor_plan){plan->lacking, plan->is_by_years   ? PLAN_BY_YEARS
                                        : plan->has_samples ? PLAN_WITH_SAMPLES
                                                            : PLAN_FIXED};
}
