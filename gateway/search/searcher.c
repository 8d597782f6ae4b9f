#include "gateway/search/searcher.h"

#include "backends/backends.h"
#include "base/text.h"
#include "cql/to_cql.h"
#include "gateway/search/breaker.h"
#include "gateway/search/scan.h"
#include "gateway/search/set_cache.h"
#include "gateway/search/sort_keys.h"

struct searcher {
    const config *config;
    loop *loop;
    GHashTable *breakers; /* by their sources' settings */
    set_cache *sets;
    workers *workers;
};

searcher *searcher_open(const config *config, loop *loop, GError **error)
{
    g_autoptr(searcher) self = g_new(searcher, 1);
    *self = (searcher){
        config, loop, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)breaker_free),
        set_cache_new(loop, &config->limits), workers_new(loop, g_get_num_processors())};
    for (guint i = 0; i < config->everything.sources->len; i++) {
        source_settings *settings = config->everything.sources->pdata[i];
        source *open = backend_open(settings, loop, error);
        if (!open)
            return NULL;
        g_hash_table_insert(self->breakers, settings,
                            breaker_new(loop, open, config->limits.source_failures));
    }
    return g_steal_pointer(&self);
}

void searcher_close(searcher *searcher)
{
    workers_free(searcher->workers);
    set_cache_free(searcher->sets);
    g_hash_table_unref(searcher->breakers);
    g_free(searcher);
}

const config *searcher_config(const searcher *searcher)
{
    return searcher->config;
}

source *searcher_source(const searcher *searcher, const source_settings *settings)
{
    return breaker_source(g_hash_table_lookup(searcher->breakers, settings));
}

workers *searcher_workers(const searcher *searcher)
{
    return searcher->workers;
}

static GPtrArray *breakers_of(const searcher *self, const database_settings *database)
{
    GPtrArray *breakers = g_ptr_array_sized_new(database->sources->len);
    for (guint i = 0; i < database->sources->len; i++)
        g_ptr_array_add(breakers, g_hash_table_lookup(self->breakers, database->sources->pdata[i]));
    return breakers;
}

typedef struct {
    set_cache *sets;
    const database_settings *database;
    bool has_sets;
} expansion;

static const char *query_of_set(void *context, const cql_node *clause, diag **problem)
{
    expansion *self = context;
    const char *id = clause->term.written;
    if (clause->modifiers ||
        !text_is_one_of(clause->relation.resolved, "cql.= cql.== cql.exact cql.scr")) {
        diag_set(problem, DIAG_RELATION, clause->relation.written,
                 "a result set is named with = alone");
        return NULL;
    }
    const set_origin *origin = set_cache_find(self->sets, id);
    if (!origin || origin->database != self->database) {
        diag_set(problem, DIAG_NO_RESULT_SET, id,
                 "it has expired, or is not one of this database's");
        return NULL;
    }
    self->has_sets = true;
    return origin->query;
}

static bool choose_order(const request *request, sort_order *order, diag **problem)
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

/* A result set in a query stands for the query that made it, so every source can answer the whole.
 */
errand *searcher_search(searcher *searcher, const request *request, page_fn *done, void *context,
                        diag **problem)
{
    const config *settings = searcher->config;
    question asked = {.query = request->query, .sort_limit = settings->limits.sort_records};
    if (!choose_order(request, &asked.order, problem))
        return NULL;
    expansion sets = {searcher->sets, request->database, false};
    g_autofree char *text =
        cql_to_cql_unsorted(request->query, query_of_set, &sets, settings->cql.max_length, problem);
    if (!text)
        return NULL;
    if (sets.has_sets && request->query->root->op == CQL_CLAUSE && asked.order.count == 0)
        return set_cache_read_id(searcher->sets, request->query->root->term.written, request, done,
                                 context);

    g_autoptr(cql_query) expanded = sets.has_sets ? cql_parse(text, &settings->cql, problem) : NULL;
    if (sets.has_sets && !expanded)
        return NULL;
    g_autofree char *plain = expanded ? cql_to_cql(expanded) : NULL;
    asked.query = expanded ? expanded : request->query;
    g_autoptr(GPtrArray) breakers = breakers_of(searcher, request->database);
    search_plan plan = {request->database, breakers, asked, plain ? plain : text};
    return set_cache_read(searcher->sets, &plan, request, done, context);
}

errand *searcher_scan(searcher *searcher, const request *request, page_fn *done, void *context,
                      diag **problem)
{
    g_autoptr(GPtrArray) breakers = breakers_of(searcher, request->database);
    return scan_begin(searcher->loop, breakers, &searcher->config->limits, request, done, context,
                      problem);
}

bool searcher_can_take(searcher *searcher, const database_settings *database,
                       const question *question)
{
    g_autoptr(GPtrArray) breakers = breakers_of(searcher, database);
    for (guint i = 0; i < breakers->len; i++) {
        source *each = breaker_source(breakers->pdata[i]);
        g_autoptr(diag) problem = NULL;
        cursor *trial = each->backend->translate(each, question, &problem);
        if (trial) {
            each->backend->release(trial);
            return true;
        }
    }
    return false;
}
