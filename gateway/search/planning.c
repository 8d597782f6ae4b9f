#include "gateway/search/planning.h"

#include "base/text/text.h"
#include "cql/to_cql.h"
#include "gateway/search/journal_entry.h"
#include "gateway/search/sort_keys.h"

/* A plan in the making. */
typedef struct {
    search_plan plan;
    set_cache *sets;
    arena *arena;
    GPtrArray *ids;
} draft;

static void draft_clear(draft *self)
{
    g_ptr_array_unref(self->plan.breakers);
    g_clear_pointer(&self->ids, g_ptr_array_unref);
    arena_free(self->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(draft, draft_clear)

GPtrArray *planning_breakers(const searcher *searcher, const database_settings *database)
{
    GPtrArray *breakers = g_ptr_array_sized_new(database->sources->len);
    for (guint i = 0; i < database->sources->len; i++)
        g_ptr_array_add(breakers, searcher_breaker(searcher, database->sources->pdata[i]));
    return breakers;
}

static const char *scope_of(arena *arena, const database_settings *database, size_t sort_limit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, PACKAGE_VERSION " " STEP_FORMAT " %s %d %d %zu ", database->name,
                    database->merge, database->matches, sort_limit);
    for (guint i = 0; i < database->sources->len; i++)
        g_string_append(text, ((const source_settings *)database->sources->pdata[i])->fingerprint);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return arena_strndup(arena, digest, SCOPE_SIZE - 1);
}

static draft draft_for(const searcher *searcher, const search_request *request)
{
    arena *memory = arena_new();
    size_t sort_limit = searcher_config(searcher)->limits.sort_records;
    return (draft){{.database = request->database,
                    .breakers = planning_breakers(searcher, request->database),
                    .asked = {.query = request->query, .sort_limit = sort_limit},
                    .scope = scope_of(memory, request->database, sort_limit),
                    .tasks = searcher_tasks(searcher),
                    .incoming = searcher_incoming(searcher)},
                   searcher_sets(searcher),
                   memory,
                   g_ptr_array_new_with_free_func(g_free)};
}

static bool choose_order(const search_request *request, sort_order *order, diag **problem)
{
    *order = request->order;
    if (order->count > 0 && request->query->sort_keys)
        return diag_fail(problem, DIAG_TWO_SORTS, NULL, "give sortBy or sortKeys, and not both");
    if (!sort_keys_from_query(request->query, order, problem))
        return false;
    for (sort_key *key = order->keys; key < order->keys + order->count; key++)
        if (!*key->locale && request->database->locale)
            g_strlcpy(key->locale, request->database->locale, sizeof key->locale);
    return true;
}

static const char *note_set(void *context, const cql_node *clause, diag **problem)
{
    draft *self = context;
    if (clause->modifiers ||
        !text_is_one_of(clause->relation.resolved, "cql.= cql.== cql.exact cql.scr")) {
        diag_set(problem, DIAG_RELATION, clause->relation.written,
                 "a result set is named with = alone");
        return NULL;
    }
    g_ptr_array_add(self->ids, g_strdup(clause->term.written));
    return arena_printf(self->arena, "<%s>", clause->term.written);
}

static bool read_request(draft *self, const search_request *request, size_t max_length,
                         diag **problem)
{
    if (choose_order(request, &self->plan.asked.order, problem))
        self->plan.asked_text = self->plan.query_text = arena_take(
            self->arena, cql_to_cql_unsorted(request->query, note_set, self, max_length, problem));
    return self->plan.asked_text;
}

GPtrArray *planning_keys(const searcher *searcher, const search_request *request, diag **problem)
{
    g_auto(draft) self = draft_for(searcher, request);
    if (!read_request(&self, request, searcher_config(searcher)->cql.max_length, problem))
        return NULL;
    set_cache_add_keys(&self.plan, request, self.ids);
    return g_steal_pointer(&self.ids);
}

void planning_adopt(const searcher *searcher, const search_request *request, const char *key,
                    const shared_claim *claim)
{
    g_auto(draft) self = draft_for(searcher, request);
    const cql_options *options = &searcher_config(searcher)->cql;
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = g_str_equal(claim->scope, self.plan.scope)
                                     ? cql_parse_again(claim->query_text, options, &problem)
                                     : NULL;
    self.plan.asked.query = query;
    self.plan.asked.order = claim->order;
    self.plan.query_text = claim->query_text;
    if (query)
        set_cache_adopt(self.sets, &self.plan, key, claim);
}

static const char *query_of_set(void *context, const cql_node *clause, diag **problem)
{
    const draft *self = context;
    const char *query = set_cache_find(self->sets, clause->term.written, self->plan.scope);
    if (!query)
        diag_set(problem, DIAG_NO_RESULT_SET, clause->term.written,
                 "it has expired, or is not one of this database's");
    return query;
}

/* A result set in a query stands for the query that made it, so every source can answer the whole.
 */
pending_search *planning_search(const searcher *searcher, const search_request *request,
                                page_fn *done, void *context, diag **problem)
{
    const cql_options *options = &searcher_config(searcher)->cql;
    g_auto(draft) self = draft_for(searcher, request);
    if (!read_request(&self, request, options->max_length, problem))
        return NULL;
    if (self.ids->len == 0)
        return set_cache_read(self.sets, &self.plan, request, done, context);

    g_autofree char *text =
        cql_to_cql_unsorted(request->query, query_of_set, &self, options->max_length, problem);
    if (text && request->query->root->op == CQL_CLAUSE && self.plan.asked.order.count == 0)
        return set_cache_read_id(self.sets, self.ids->pdata[0], request, done, context);
    g_autoptr(cql_query) expanded = text ? cql_parse_again(text, options, problem) : NULL;
    if (!expanded)
        return NULL;
    self.plan.asked.query = expanded;
    self.plan.query_text = arena_take(self.arena, cql_to_cql(expanded));
    return set_cache_read(self.sets, &self.plan, request, done, context);
}
