#include "ingest/harvest/leftovers.h"

#include "backends/sql/address.h"
#include "base/io/log.h"
#include "base/text/text.h"
#include "ingest/crawl/crawled_document.h"
#include "ingest/harvest/loss.h"
#include "store/crawling.h"

static bool review_harvest(const harvest_request *request, store *store, harvest_state *state,
                           GString *report, GError **error)
{
    /* Counting for a run that has yet to be made makes all of its records absent. */
    harvest_state next = {.id = state->id, .run = state->run + 1};
    absent_count count;
    gint64 crawled;
    if (!store_count_absent(store, &next, &count, error) ||
        !store_count_crawled(store, state->id, &crawled, error))
        return false;
    count.total += crawled;
    if (count.total == 0)
        return true;
    g_string_append_printf(
        report, "%s: %s is no longer in its harvest:, and has left %" G_GINT64_FORMAT " record%s",
        request->source->name, state->key, count.total, plural_ending(count.total));
    if (loss_is_accepted(request, count.total, state->reported_left)) {
        g_string_append(report, crawled ? ", now deleted unless corrected or found elsewhere too\n"
                                        : ", now deleted\n");
        return store_delete_absent(store, &next, NULL, error) &&
               crawled_site_remove(store, state->id, error) &&
               store_reset_harvest(store, state, error);
    }
    g_string_append_printf(
        report,
        " in the store.%s To delete what it has left, run: srugate harvest -c %s "
        "--accept-loss %s\n",
        crawled ? " To keep it and its copies in use, put its entry back with "
                  "crawl: false."
                : "",
        request->config_path, request->source->name);
    state->reported_left = count.total;
    return store_save_harvest(store, state, error);
}

static bool review_harvests(const harvest_request *request, store *store, GString *report,
                            GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) states = store_list_harvests(store, scratch, error);
    for (guint i = 0; states && i < states->len; i++) {
        harvest_state *each = &g_array_index(states, harvest_state, i);
        if (!harvest_is_configured(request, each->key) &&
            !review_harvest(request, store, each, report, error))
            return false;
    }
    return states;
}

typedef struct {
    const harvest_request *request;
    bool has_any;
} leftover_search;

static bool find_any(void *context, store *store, GError **error)
{
    leftover_search *self = context;
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) states = store_list_harvests(store, scratch, error);
    for (guint i = 0; states && i < states->len && !self->has_any; i++) {
        const harvest_state *each = &g_array_index(states, harvest_state, i);
        if (!harvest_is_configured(self->request, each->key) &&
            !store_harvest_has_records(store, each, &self->has_any, error))
            return false;
    }
    return states;
}

bool leftovers_review(const harvest_request *request, GError **error)
{
    db_address address = sql_address_of(request->source);
    db_limit limit = {.cancelled = request->cancelled};
    /* Most stores have none, and need not wait for another writer. */
    leftover_search search = {request, false};
    if (!store_read(address, limit, DB_NO_LIMIT, find_any, &search, error))
        return false;
    if (!search.has_any)
        return true;
    g_autoptr(GString) report = g_string_new(NULL);
    g_autoptr(store) store = store_open(address, NULL, limit, error);
    if (!store || !review_harvests(request, store, report, error) || !store_commit(store, error))
        return false;
    g_auto(GStrv) lines = g_strsplit(report->str, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        log_line("%s", *line);
    return store_finish(store, error);
}
