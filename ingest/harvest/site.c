#include "ingest/harvest/site.h"

#include "base/error.h"
#include "base/timestamp.h"
#include "ingest/crawl/crawl.h"
#include "ingest/harvest/loss.h"
#include "ingest/unusual_loss.h"
#include "store/crawling.h"

static void refuse_loss(const harvest_request *request, const absent_count *lost, GError **error)
{
    g_set_error(error, SRUGATE_ERROR, ERROR_UNUSUAL_LOSS,
                "%" G_GINT64_FORMAT " of its %" G_GINT64_FORMAT
                " documents have gone, moved or been ruled out; their records stay as they are in "
                "case that is a fault. If it is not, run: srugate harvest -c %s --accept-loss %s",
                lost->absent, lost->total, request->config_path, request->source->name);
}

/* The run ends even if it does not count as a success, which `fault` then says. */
static bool end_run(const harvest_request *request, crawler *crawler, store *store,
                    harvest_state *state, GError **fault, GError **error)
{
    absent_count lost;
    if (!store_begin(store, error) || !store_count_lost_addresses(store, state, &lost, error))
        return false;
    bool is_refused = loss_is_unusual(lost.absent, lost.total) &&
                      !loss_is_accepted(request, lost.absent, state->reported_absent);
    if (is_refused)
        refuse_loss(request, &lost, fault);
    else if (lost.absent == 0 && crawler_failure(crawler))
        error_set(fault, "%s", crawler_failure(crawler));
    state->reported_absent = is_refused ? lost.absent : 0;
    state->reported_left = 0;
    if (!*fault) {
        state->last_success = timestamp_now();
        state->failure = NULL;
    }
    return crawler_end_run(crawler, !is_refused, error) &&
           store_save_harvest(store, state, error) && store_commit(store, error);
}

char *site_harvest(const harvest_request *request, store *store, harvest_state *state,
                   progress *bar, GError **error)
{
    g_autoptr(crawler) crawler = crawler_new(&(crawl_options){.settings = request->settings,
                                                              .admin_email = request->admin_email,
                                                              .store = store,
                                                              .state = state,
                                                              .is_full = request->is_full,
                                                              .bar = bar,
                                                              .shows_bar = request->shows_bar,
                                                              .cancelled = request->cancelled});
    g_autoptr(GError) fault = NULL;
    if (!crawler_fetch_all(crawler, error) ||
        !end_run(request, crawler, store, state, &fault, error) || !store_finish(store, error))
        return NULL;
    if (!fault)
        return crawler_summary(crawler);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}
