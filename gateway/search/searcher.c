#include "gateway/search/searcher.h"

#include "backends/backends.h"
#include "gateway/search/set_cache.h"

struct searcher {
    const config *config;
    workers *workers;
    GHashTable *sources; /* by their settings */
    set_cache *sets;
};

static void close_source(void *data)
{
    source *open = data;
    open->backend->close(open);
}

searcher *searcher_open(const config *config, loop *loop, GError **error)
{
    g_autoptr(searcher) self = g_new(searcher, 1);
    *self =
        (searcher){config, workers_new(loop), g_hash_table_new_full(NULL, NULL, NULL, close_source),
                   set_cache_new(loop, &config->limits)};
    for (guint i = 0; i < config->everything.sources->len; i++) {
        source_settings *settings = config->everything.sources->pdata[i];
        source *open = backend_for(settings->url)->open(settings, loop, self->workers, error);
        if (!open) {
            g_prefix_error(error, "%s: ", settings->place);
            return NULL;
        }
        g_hash_table_insert(self->sources, settings, open);
    }
    return g_steal_pointer(&self);
}

void searcher_close(searcher *searcher)
{
    set_cache_free(searcher->sets);
    workers_free(searcher->workers);
    g_hash_table_unref(searcher->sources);
    g_free(searcher);
}

const config *searcher_config(const searcher *searcher)
{
    return searcher->config;
}

static GPtrArray *sources_of(const searcher *self, const database_settings *database)
{
    GPtrArray *sources = g_ptr_array_sized_new(database->sources->len);
    for (guint i = 0; i < database->sources->len; i++)
        g_ptr_array_add(sources, g_hash_table_lookup(self->sources, database->sources->pdata[i]));
    return sources;
}

reading *searcher_search(searcher *searcher, const request *request, page_fn *done, void *context,
                         diag **problem)
{
    if (request->query->sort_keys) {
        diag_set(problem, DIAG_SORT, NULL, "srugate does not sort");
        return NULL;
    }
    g_autoptr(GPtrArray) sources = sources_of(searcher, request->database);
    return set_cache_read(searcher->sets, request, sources, done, context);
}

bool searcher_can_take(searcher *searcher, const database_settings *database,
                       const cql_query *query)
{
    g_autoptr(GPtrArray) sources = sources_of(searcher, database);
    for (guint i = 0; i < sources->len; i++) {
        source *each = sources->pdata[i];
        g_autoptr(diag) problem = NULL;
        cursor *trial = each->backend->translate(each, query, &problem);
        if (trial) {
            each->backend->release(trial);
            return true;
        }
    }
    return false;
}
