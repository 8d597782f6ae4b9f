#include "ingest/harvest/loss.h"

#include "base/timestamp.h"
#include "ingest/unusual_loss.h"

enum { DAYS_REMEMBERED = 30, LEEWAY_PERCENT = 10 };

static const char *describe_lost_set(arena *arena, const GArray *counts)
{
    for (guint i = 0; i < counts->len; i++) {
        const absent_count *each = &g_array_index(counts, absent_count, i);
        if (each->absent > FEW_RECORDS && each->absent * 2 > each->total)
            return arena_printf(
                arena, ", with %" G_GINT64_FORMAT " of the %" G_GINT64_FORMAT " in the set %s",
                each->absent, each->total, each->set);
    }
    return NULL;
}

/* Sets `*reason` to NULL if the loss is usual. Otherwise it gives the reason as words to follow the
 * size of the loss, which are empty if that size is the reason. */
static bool find_unusual_reason(const harvest_context *self, arena *arena, const absent_count *all,
                                const char **reason, GError **error)
{
    const harvest_state *state = self->state;
    *reason = NULL;
    if (loss_is_unusual(all->absent, all->total))
        *reason = "";
    else if (state->is_doubtful)
        *reason = ", and one of its sets has become empty";
    else if (loss_is_unusual(all->absent + state->lost, all->total + state->lost))
        *reason = arena_printf(arena, ", after %" G_GINT64_FORMAT " others since %s", state->lost,
                               timestamp_write(arena, state->lost_since, true));
    if (*reason || all->absent <= FEW_RECORDS)
        return true;
    g_autoptr(GArray) counts = store_count_absent_by_set(self->store, arena, state, error);
    *reason = counts ? describe_lost_set(arena, counts) : NULL;
    return counts;
}

static const char *write_refusal(const harvest_request *request, arena *arena,
                                 const absent_count *all, const char *reason)
{
    return arena_printf(arena,
                        "it no longer lists %" G_GINT64_FORMAT " of its %" G_GINT64_FORMAT
                        " records%s; they are kept in case that is a fault. If they are meant to "
                        "go, run: srugate harvest -c %s --accept-loss %s",
                        all->absent, all->total, reason, request->config_path,
                        request->source->name);
}

bool loss_is_accepted(const harvest_request *request, gint64 count, gint64 reported)
{
    return request->accepts_loss && count > 0 && count * 100 <= reported * (100 + LEEWAY_PERCENT);
}

bool loss_is_recent(const harvest_state *state)
{
    return timestamp_now() - state->lost_since <= DAYS_REMEMBERED * SECONDS_IN_DAY;
}

/* The records that were reported are those that the run before this one did not list either. Others
 * that are absent now count against the leeway, even if as many reported ones have come back. */
static bool check_accepted(const harvest_context *self, gint64 absent, bool *is_accepted,
                           GError **error)
{
    const harvest_state *state = self->state;
    absent_count before;
    if (!store_count_absent(self->store, &(harvest_state){.id = state->id, .run = state->run - 1},
                            &before, error))
        return false;
    gint64 unreported = absent - MIN(before.absent, state->reported_absent);
    *is_accepted = loss_is_accepted(self->request, state->reported_absent + unreported,
                                    state->reported_absent);
    return true;
}

bool loss_apply(const harvest_context *harvest, arena *arena, loss_decision *decision,
                GError **error)
{
    harvest_state *state = harvest->state;
    state->lost = loss_is_recent(state) ? state->lost : 0;
    absent_count all;
    const char *reason = NULL;
    bool is_accepted = false;
    if (!store_count_absent(harvest->store, state, &all, error) ||
        (all.absent > 0 && !find_unusual_reason(harvest, arena, &all, &reason, error)) ||
        (reason && !check_accepted(harvest, all.absent, &is_accepted, error)))
        return false;
    decision->is_unusual = reason;
    if (reason && !is_accepted) {
        decision->refusal = write_refusal(harvest->request, arena, &all, reason);
        state->reported_absent = all.absent;
        return true;
    }
    state->reported_absent = 0;
    state->filled &= ~state->is_doubtful;
    if (all.absent == 0)
        return true;
    state->lost_since = state->lost > 0 && !reason ? state->lost_since : timestamp_now();
    state->lost = reason ? 0 : state->lost + all.absent;
    return store_delete_absent(harvest->store, state, &harvest->counts->deleted, error);
}
