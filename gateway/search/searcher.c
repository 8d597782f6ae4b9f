#include "gateway/search/searcher.h"

#include "backends/registry.h"
#include "gateway/cluster/session_quota.h"
#include "gateway/search/faceted_search.h"
#include "gateway/search/fetching/scan.h"
#include "gateway/search/sets/search_planner.h"
#include "gateway/search/sets/set_cache.h"

/* What outlasts a reload. Each searcher holds a reference to it. */
typedef struct {
    loop *loop;
    redis *redis;
    config_limits limits; /* of the newest config */
    set_cache *sets;
    correction_notes *notes;
    session_quota *quota;
    workers *workers;
    tasks *tasks;
    incoming_replies incoming;
    /* Of open_source, by the fingerprint of its settings. So equal settings have one breaker, and a
     * result set that is still in scope after a reload has the right ones. */
    GHashTable *open;
} searcher_shared;

/* Each searcher whose config has this source holds a reference to it. */
typedef struct {
    breaker *breaker;
    const config *config; /* it owns the source's settings */
    searcher_shared *shared;
} open_source;

struct searcher {
    const config *config;
    searcher_shared *shared;
    GHashTable *sources; /* of open_source, by name */
};

/* ---- Opening and closing ---- */

static void clear_source(void *data)
{
    const open_source *self = data;
    g_hash_table_remove(self->shared->open, breaker_source(self->breaker)->settings->fingerprint);
    set_cache_forget(self->shared->sets, self->breaker);
    breaker_halt(self->breaker);
    session_quota_leave(self->shared->quota, breaker_source(self->breaker));
    breaker_free(self->breaker);
    config_unref(self->config);
}

static void release_source(void *data)
{
    g_rc_box_release_full(data, clear_source);
}

static open_source *acquire_source(const searcher *self, const source_settings *settings,
                                   GError **error)
{
    searcher_shared *shared = self->shared;
    open_source *known = g_hash_table_lookup(shared->open, settings->fingerprint);
    if (known) {
        session_quota_join(shared->quota, breaker_source(known->breaker));
        return g_rc_box_acquire(known);
    }
    source *opened = backend_open(settings, shared->loop, error);
    if (!opened)
        return NULL;
    session_quota_join(shared->quota, opened);
    open_source *fresh = g_rc_box_new(open_source);
    *fresh = (open_source){
        breaker_new(shared->loop, shared->tasks, opened, self->config->limits.source_failures),
        config_ref(self->config), shared};
    g_hash_table_insert(shared->open, (char *)settings->fingerprint, fresh);
    return fresh;
}

static searcher *open_sources(searcher_shared *shared, const config *config, GError **error)
{
    g_autoptr(searcher) self = g_new(searcher, 1);
    *self = (searcher){config_ref(config), shared,
                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL, release_source)};
    for (guint i = 0; i < config->everything.sources->len; i++) {
        const source_settings *settings = config->everything.sources->pdata[i];
        open_source *each = acquire_source(self, settings, error);
        if (!each)
            return NULL;
        g_hash_table_insert(self->sources, (char *)settings->name, each);
    }
    shared->limits = config->limits;
    return g_steal_pointer(&self);
}

searcher *searcher_open_node(const config *config, loop *loop, redis *redis, const char *node,
                             GError **error)
{
    searcher_shared *shared = g_rc_box_new(searcher_shared);
    *shared = (searcher_shared){.loop = loop,
                                .redis = redis,
                                .sets = set_cache_new(loop, &shared->limits, redis),
                                .notes = correction_notes_new(),
                                .quota = session_quota_new(loop, redis, node),
                                .workers = workers_new(loop, g_get_num_processors()),
                                .tasks = tasks_new(loop),
                                .incoming = {loop, &shared->limits, memory_usage_new()},
                                .open = g_hash_table_new(g_str_hash, g_str_equal)};
    return open_sources(shared, config, error);
}

searcher *searcher_open(const config *config, loop *loop, GError **error)
{
    return searcher_open_node(config, loop, NULL, "", error);
}

searcher *searcher_reopen(const searcher *before, const config *config, GError **error)
{
    return open_sources(g_rc_box_acquire(before->shared), config, error);
}

static void clear_shared(void *data)
{
    searcher_shared *self = data;
    workers_free(self->workers);
    set_cache_free(self->sets);
    correction_notes_free(self->notes);
    tasks_free(self->tasks);
    memory_usage_clear(&self->incoming.memory);
    session_quota_free(self->quota);
    g_hash_table_unref(self->open);
}

void searcher_release_node_name(const searcher *searcher)
{
    session_quota_release_name(searcher->shared->quota);
}

void searcher_close(searcher *searcher)
{
    g_hash_table_unref(searcher->sources);
    g_rc_box_release_full(searcher->shared, clear_shared);
    config_unref(searcher->config);
    g_free(searcher);
}

const config *searcher_config(const searcher *searcher)
{
    return searcher->config;
}

breaker *searcher_breaker(const searcher *searcher, const source_settings *settings)
{
    return ((const open_source *)g_hash_table_lookup(searcher->sources, settings->name))->breaker;
}

source *searcher_source(const searcher *searcher, const source_settings *settings)
{
    return breaker_source(searcher_breaker(searcher, settings));
}

void searcher_outdate_sets(const searcher *searcher)
{
    set_cache_outdate(searcher_sets(searcher));
}

set_cache *searcher_sets(const searcher *searcher)
{
    return searcher->shared->sets;
}

loop *searcher_loop(const searcher *searcher)
{
    return searcher->shared->loop;
}

correction_notes *searcher_notes(const searcher *searcher)
{
    return searcher->shared->notes;
}

redis *searcher_redis(const searcher *searcher)
{
    return searcher->shared->redis;
}

tasks *searcher_tasks(const searcher *searcher)
{
    return searcher->shared->tasks;
}

incoming_replies *searcher_incoming(const searcher *searcher)
{
    return &searcher->shared->incoming;
}

workers *searcher_workers(const searcher *searcher)
{
    return searcher->shared->workers;
}

size_t searcher_memory(const searcher *searcher)
{
    return set_cache_memory(searcher->shared->sets);
}

bool searcher_can_take(searcher *searcher, const database_settings *database,
                       const source_query *asked)
{
    for (guint i = 0; i < database->sources->len; i++) {
        source *each = searcher_source(searcher, database->sources->pdata[i]);
        g_autoptr(diag) problem = NULL;
        cursor *trial = each->backend->translate(each, asked, &problem);
        if (trial) {
            each->backend->release(trial);
            return true;
        }
    }
    return false;
}

/* ---- Searching and scanning ---- */

/* The caller frees the array. */
static GPtrArray *breakers_of(const searcher *self, const database_settings *database)
{
    GPtrArray *breakers = g_ptr_array_sized_new(database->sources->len);
    for (guint i = 0; i < database->sources->len; i++)
        g_ptr_array_add(breakers, searcher_breaker(self, database->sources->pdata[i]));
    return breakers;
}

static pending_search *search(void *own, const search_request *request, page_fn *done,
                              void *context, diag **problem)
{
    const searcher *self = own;
    searcher_shared *shared = self->shared;
    g_autoptr(GPtrArray) breakers = breakers_of(self, request->database);
    search_planner_spec spec = {self->config,  breakers,          shared->sets,
                                shared->tasks, &shared->incoming, shared->redis};
    return search_planner_begin(&spec, request, done, context, problem);
}

pending_search *searcher_search(searcher *searcher, const search_request *request, page_fn *done,
                                void *context, diag **problem)
{
    if (request->facets.most == 0)
        return search(searcher, request, done, context, problem);
    faceted_search_spec spec = {searcher->shared->loop,
                                searcher->shared->tasks,
                                &searcher->shared->incoming,
                                &searcher->config->cql,
                                breakers_of(searcher, request->database),
                                search,
                                searcher};
    return faceted_search_begin(&spec, request, done, context, problem);
}

pending_search *searcher_scan(searcher *searcher, const search_request *request, page_fn *done,
                              void *context, diag **problem)
{
    searcher_shared *shared = searcher->shared;
    g_autoptr(GPtrArray) breakers = breakers_of(searcher, request->database);
    return scan_begin(shared->loop, shared->tasks, &shared->incoming, breakers,
                      &searcher->config->limits, request, done, context, problem);
}
