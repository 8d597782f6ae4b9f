#include "ingest/harvest/harvest.h"

#include "backends/sql/address.h"
#include "base/error.h"
#include "base/secret.h"
#include "base/timestamp.h"
#include "ingest/harvest/list.h"
#include "ingest/harvest/site.h"

static store *open_store(const harvest_request *request, arena *arena, harvest_state *state,
                         GError **error)
{
    g_autoptr(store) store =
        store_open(sql_address_of(request->source), request->source->local_indexes,
                   (db_limit){.cancelled = request->cancelled}, error);
    return store && store_find_harvest(store, arena, request->settings->key, state, error)
               ? g_steal_pointer(&store)
               : NULL;
}

/* The harvest's own transaction has been undone, so this opens the store anew. */
static void note_failure(const harvest_request *request, const char *message)
{
    g_autoptr(arena) scratch = arena_new();
    harvest_state state;
    g_autoptr(store) store = open_store(request, scratch, &state, NULL);
    state.failure = arena_take(scratch, g_utf8_make_valid(message, -1));
    state.last_failure = timestamp_now();
    if (store && store_save_harvest(store, &state, NULL) && store_commit(store, NULL))
        store_finish(store, NULL);
}

static char *run(const harvest_request *request, store *store, harvest_state *state, GError **error)
{
    state->was_restricted |= request->source->is_restricted;
    state->has_credentials |= request->settings->has_credentials;
    if (!store_save_harvest(store, state, error) || !store_commit(store, error))
        return NULL;
    g_auto(progress) bar = {.label = request->source->name};
    return (request->settings->site ? site_harvest : list_harvest)(request, store, state, &bar,
                                                                   error);
}

static char *run_locked(const harvest_request *request, GError **error)
{
    g_autoptr(arena) memory = arena_new();
    harvest_state state;
    g_autoptr(store) store = open_store(request, memory, &state, error);
    char *summary = store ? run(request, store, &state, error) : NULL;
    if (summary)
        return summary;
    const char *label = store ? request->settings->label : "the store";
    bool can_note_failure = store && !store_is_replaced(store) && !*request->cancelled;
    g_clear_pointer(&store, store_close);
    const source_settings *table = request->settings->table;
    secret_hide(&(*error)->message, (table ? table : request->source)->secrets, NULL);
    if (can_note_failure)
        note_failure(request, (*error)->message);
    g_prefix_error(error, "%s: ", label);
    return NULL;
}

char *harvest_run(const harvest_request *request, GError **error)
{
    if (request->settings->site && !request->settings->site->is_crawled)
        return g_strdup("it is no longer crawled (crawl: false)");
    g_autoptr(harvest_lock) lock =
        store_lock_harvest(sql_address_of(request->source), request->settings->key,
                           db_limit_in(request->source->timeout, request->cancelled), error);
    if (lock)
        return run_locked(request, error);
    g_prefix_error(error,
                   "%s: ", (*error)->code == ERROR_LOCKED ? request->settings->label : "the store");
    return NULL;
}
