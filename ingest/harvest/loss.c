#include "ingest/harvest/loss.h"

#include "base/timestamp.h"
#include "store/absent.h"

enum { USUAL_PERCENT = 20, FEW_RECORDS = 10, DAYS_REMEMBERED = 30, LEEWAY_PERCENT = 10 };

/* A few records are a usual loss even in a small collection, unless they are most of it. */
static bool is_unusual(gint64 absent, gint64 held)
{
    return absent * 100 > held * USUAL_PERCENT && (absent > FEW_RECORDS || absent * 2 > held);
}

static const char *describe_lost_set(arena *arena, const GArray *counts)
{
    for (guint i = 0; i < counts->len; i++) {
        const absent_count *each = &g_array_index(counts, absent_count, i);
        if (each->absent > FEW_RECORDS && each->absent * 2 > each->held)
            return arena_printf(
                arena, ", with %" G_GINT64_FORMAT " of the %" G_GINT64_FORMAT " in the set %s",
                each->absent, each->held, each->set);
    }
    return NULL;
}

/* Gives what makes the loss unusual, as words to follow its size; or NULL. */
static bool find_doubt(const intake *self, arena *arena, const absent_count *all,
                       const char **doubt, GError **error)
{
    const harvest_state *state = self->state;
    *doubt = NULL;
    if (is_unusual(all->absent, all->held))
        *doubt = "";
    else if (state->is_doubtful)
        *doubt = ", and one of its sets has become empty";
    else if (is_unusual(all->absent + state->lost, all->held + state->lost))
        *doubt = arena_printf(arena, ", after %" G_GINT64_FORMAT " others since %s", state->lost,
                              timestamp_write(arena, state->lost_since, true));
    if (*doubt || all->absent <= FEW_RECORDS)
        return true;
    g_autoptr(GArray) counts = absent_count_by_set(self->writer->db, arena, state, error);
    *doubt = counts ? describe_lost_set(arena, counts) : NULL;
    return counts;
}

static const char *write_refusal(const harvest_order *order, arena *arena, const absent_count *all,
                                 const char *doubt)
{
    return arena_printf(arena,
                        "it no longer lists %" G_GINT64_FORMAT " of its %" G_GINT64_FORMAT
                        " records%s; they are kept in case that is a fault. If they are meant to "
                        "go, run: srugate harvest -c %s --accept-loss %s",
                        all->absent, all->held, doubt, order->config->path, order->store->name);
}

/* Nobody can have meant to accept a loss that they were not told of. */
bool loss_is_accepted(const harvest_order *order, gint64 count, gint64 reported)
{
    return order->accepts_loss && count > 0 && count * 100 <= reported * (100 + LEEWAY_PERCENT);
}

bool loss_is_recent(const harvest_state *state)
{
    return timestamp_now() - state->lost_since <= DAYS_REMEMBERED * SECONDS_IN_DAY;
}

bool loss_apply(const intake *intake, arena *arena, loss_verdict *verdict, GError **error)
{
    harvest_state *state = intake->state;
    state->lost = loss_is_recent(state) ? state->lost : 0;
    absent_count all;
    const char *doubt = NULL;
    if (!absent_count_all(intake->writer->db, state, &all, error) ||
        (all.absent > 0 && !find_doubt(intake, arena, &all, &doubt, error)))
        return false;
    verdict->is_unusual = doubt;
    if (doubt && !loss_is_accepted(intake->order, all.absent, state->reported_absent)) {
        verdict->refusal = write_refusal(intake->order, arena, &all, doubt);
        state->reported_absent = all.absent;
        return true;
    }
    state->reported_absent = 0;
    state->filled &= ~state->is_doubtful;
    if (all.absent == 0)
        return true;
    state->lost_since = state->lost > 0 && !doubt ? state->lost_since : timestamp_now();
    state->lost = doubt ? 0 : state->lost + all.absent;
    return absent_delete(intake->writer, state, &intake->tally->deleted, error);
}
