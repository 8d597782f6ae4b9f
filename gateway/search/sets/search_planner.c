#include "gateway/search/sets/search_planner.h"

#include "base/for_each.h"
#include "base/text/text.h"
#include "cql/to_cql.h"
#include "gateway/search/list/journal_entry.h"
#include "gateway/search/sets/set_choice.h"
#include "gateway/search/sort_keys.h"

/* ---- From a request to a plan ---- */

/* A plan, and what owns its texts. */
typedef struct {
    search_plan plan;
    set_cache *sets;
    const cql_options *options;
    arena *arena;
    GPtrArray *set_ids; /* that the query names */
} search_planner;

static void planner_clear(search_planner *self)
{

    g_clear_pointer(&self->set_ids, g_ptr_array_unref);
    arena_free(self->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(search_planner, planner_clear)

static const char *scope_of(arena *arena, const database_settings *database, size_t sort_limit)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, PACKAGE_VERSION " " JOURNAL_ENTRY_FORMAT " %s %d %d %zu ", database->name,
                    database->merge, database->matches, sort_limit);
    for (guint i = 0; i < database->sources->len; i++)
        g_string_append(text, ((const source_settings *)database->sources->pdata[i])->fingerprint);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return arena_strndup(arena, digest, SCOPE_SIZE - 1);
}

/* Its plan has all that depends on the database, but no query yet. */
static search_planner planner_for(const search_planner_spec *spec,
                                  const database_settings *database)
{
    arena *memory = arena_new();
    size_t sort_limit = spec->config->limits.sort_records;
    return (search_planner){.plan = {.database = database,
                                     .breakers = spec->breakers,
                                     .asked.sort_limit = sort_limit,
                                     .asked.is_among_books = database_has_books_beside(database),
                                     .scope = scope_of(memory, database, sort_limit),
                                     .tasks = spec->tasks,
                                     .incoming = spec->incoming},
                            .sets = spec->sets,
                            .options = &spec->config->cql,
                            .arena = memory,
                            .set_ids = g_ptr_array_new_with_free_func(g_free)};
}

static bool choose_order(const search_request *request, sort_order *order, diag **problem)
{
    *order = request->order;
    if (order->count > 0 && request->query->sort_keys)
        return diag_fail(problem, DIAG_TWO_SORTS, NULL, "give sortBy or sortKeys, and not both");
    if (!sort_keys_from_query(request->query, order, problem))
        return false;
    FOR_EACH_IN (sort_key, key, order->keys, order->count)
        if (!*key->locale && request->database->locale)
            g_strlcpy(key->locale, request->database->locale, sizeof key->locale);
    return true;
}

/* Notes the id in a cql.resultSetId clause, and returns a text that stands for the clause. */
static const char *note_set_id(void *context, const cql_node *clause, diag **problem)
{
    search_planner *self = context;
    if (clause->modifiers ||
        !text_is_one_of(clause->relation.resolved, "cql.= cql.== cql.exact cql.scr")) {
        diag_set(problem, DIAG_RELATION, clause->relation.written,
                 "a result set is named with = alone");
        return NULL;
    }
    g_ptr_array_add(self->set_ids, g_strdup(clause->term.written));
    return arena_printf(self->arena, "<%s>", clause->term.written);
}

/* Completes the plan, except that result sets in the query are only noted. */
static bool read_request(search_planner *self, const search_request *request, diag **problem)
{
    search_plan *plan = &self->plan;
    plan->asked.query = request->query;
    plan->explains = request->explains;
    if (!choose_order(request, &plan->asked.order, problem))
        return false;
    plan->client_text = plan->query_text =
        arena_take(self->arena, cql_expand_result_sets(request->query, note_set_id, self,
                                                       self->options->max_length, problem));
    return plan->client_text;
}

/* Returns the query of the set that a cql.resultSetId clause names. */
static const char *query_of_set(void *context, const cql_node *clause, diag **problem)
{
    const search_planner *self = context;
    const char *query = set_cache_query_of(self->sets, clause->term.written, self->plan.scope);
    if (!query)
        diag_set(problem, DIAG_NO_RESULT_SET, clause->term.written,
                 "it has expired, or is not one of this database's");
    return query;
}

/* A query that is only a set's id reads that set. In a larger query, or with a new order, the id is
 * replaced by the query that made the set, so that every source can answer the whole. */
static pending_search *search_with_set_ids(search_planner *self, const search_request *request,
                                           page_fn *done, void *context, diag **problem)
{
    g_autofree char *text = cql_expand_result_sets(request->query, query_of_set, self,
                                                   self->options->max_length, problem);
    if (!text)
        return NULL;
    if (request->query->root->op == CQL_CLAUSE && self->plan.asked.order.count == 0)
        return set_cache_read_id(self->sets, self->set_ids->pdata[0], request, done, context);
    g_autoptr(cql_query) expanded = cql_parse_again(text, self->options, problem);
    if (!expanded)
        return NULL;
    self->plan.asked.query = expanded;
    self->plan.query_text = arena_take(self->arena, cql_to_cql(expanded));
    return set_choice_read(self->sets, &self->plan, request, done, context);
}

/* Searches with the result sets that this node has. */
static pending_search *search_locally(const search_planner_spec *spec,
                                      const search_request *request, page_fn *done, void *context,
                                      diag **problem)
{
    g_auto(search_planner) planner = planner_for(spec, request->database);
    if (!read_request(&planner, request, problem))
        return NULL;
    if (planner.set_ids->len > 0)
        return search_with_set_ids(&planner, request, done, context, problem);
    return set_choice_read(planner.sets, &planner.plan, request, done, context);
}

/* ---- Among several nodes ---- */

/* A search that first asks Redis for the result sets that it may be about, and then goes on as a
 * local one. */
typedef struct {
    pending_search pending;
    search_planner_spec spec;
    search_request request;
    GPtrArray *keys;
    redis_call *call;
    pending_search *local; /* NULL until Redis has answered */
    page_fn *done;
    void *context;
} shared_set_lookup;

static void free_lookup(shared_set_lookup *self)
{
    cql_query_unref((cql_query *)self->request.query);
    g_free((char *)self->request.caller);
    g_ptr_array_unref(self->spec.breakers);
    g_ptr_array_unref(self->keys);
    g_free(self);
}

static void cancel_lookup(pending_search *pending)
{
    shared_set_lookup *self = (shared_set_lookup *)pending;
    if (self->local)
        self->local->cancel(self->local);
    else
        redis_cancel(self->call);
    free_lookup(self);
}

static search_progress progress_of_lookup(const pending_search *pending, size_t most)
{
    const shared_set_lookup *self = (const shared_set_lookup *)pending;
    return self->local ? self->local->progress(self->local, most) : search_progress_new();
}

static void finish_lookup(void *context, const result_page *page)
{
    shared_set_lookup *self = context;
    self->done(self->context, page);
    free_lookup(self);
}

/* A set from another scope is ignored, because this caller may not be allowed all its sources. */
static void adopt_set(const shared_set_lookup *self, const char *key, const shared_set *found)
{
    g_auto(search_planner) planner = planner_for(&self->spec, self->request.database);
    const journal_header *header = &found->header;
    if (!g_str_equal(header->scope, planner.plan.scope))
        return;
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query = cql_parse_again(header->query_text, planner.options, &problem);
    if (!query)
        return;
    planner.plan.asked.query = query;
    planner.plan.asked.order = header->order;
    planner.plan.query_text = header->query_text;
    set_cache_adopt(planner.sets, &planner.plan, key, found);
}

static void on_directory_answer(void *context, const GPtrArray *values)
{
    shared_set_lookup *self = context;
    shared_set found;
    for (guint i = 0; i < self->keys->len; i++)
        if (set_directory_result(values, i, &found))
            adopt_set(self, self->keys->pdata[i], &found);
    diag *problem = NULL;
    self->local = search_locally(&self->spec, &self->request, finish_lookup, self, &problem);
    if (self->local)
        return;
    g_auto(result_page) refusal = result_page_new(self->request.start);
    g_ptr_array_add(refusal.problems, problem);
    finish_lookup(self, &refusal);
}

static pending_search *search_among_nodes(const search_planner_spec *spec,
                                          const search_request *request, page_fn *done,
                                          void *context, diag **problem)
{
    g_auto(search_planner) planner = planner_for(spec, request->database);
    if (!read_request(&planner, request, problem))
        return NULL;
    shared_set_lookup *lookup = g_new(shared_set_lookup, 1);
    *lookup = (shared_set_lookup){.pending = {cancel_lookup, progress_of_lookup},
                                  .spec = *spec,
                                  .request = *request,
                                  .keys = g_steal_pointer(&planner.set_ids),
                                  .done = done,
                                  .context = context};
    g_ptr_array_ref(spec->breakers);
    lookup->request.query = cql_query_ref(request->query);
    lookup->request.caller = g_strdup(request->caller);
    set_choice_list_keys(&planner.plan, request, lookup->keys);
    lookup->call = set_directory_look_up(spec->redis, lookup->keys, on_directory_answer, lookup);
    return &lookup->pending;
}

pending_search *search_planner_begin(const search_planner_spec *spec, const search_request *request,
                                     page_fn *done, void *context, diag **problem)
{
    if (redis_is_up(spec->redis))
        return search_among_nodes(spec, request, done, context, problem);
    return search_locally(spec, request, done, context, problem);
}
