#include "gateway/server/harvest_schedule.h"

#include "backends/sql/jobs.h"
#include "base/error.h"
#include "base/io/log.h"
#include "base/timestamp.h"
#include "ingest/harvest/harvest.h"
#include "store/store.h"

/* After a failure, the wait doubles from this, up to the interval. */
enum { FIRST_RETRY = 60 * 1000, MOST_DOUBLINGS = 16 };

typedef struct {
    harvest_order order;
    sql_source *store;
    workers *workers;
    timer *timer;
    unsigned failures; /* in a row */
    milliseconds delay;
    char *failure;
} appointment;

struct schedule {
    atomic_bool cancelled;
    GPtrArray *pools;
    GPtrArray *appointments;
};

/* The store tells, since another process or an earlier one may have harvested it. */
static bool find_delay(void *context, db *db, GError **error)
{
    appointment *self = context;
    g_autoptr(arena) scratch = arena_new();
    harvest_state state;
    if (!harvest_state_read(db, scratch, self->order.settings->key, &state, error))
        return false;
    milliseconds every = self->order.settings->every;
    self->delay = state.is_running
                      ? 0
                      : CLAMP(every - (timestamp_now() - state.last_success) * 1000, 0, every);
    return true;
}

static void work(void *context)
{
    appointment *self = context;
    const harvest_order *order = &self->order;
    g_autoptr(GError) unknown = NULL;
    self->delay = 0;
    sql_source_use(self->store, (db_limit){.cancelled = order->cancelled}, find_delay, self,
                   &unknown);
    if (self->delay > 0 || *order->cancelled)
        return;

    g_autoptr(GError) error = NULL;
    g_autofree char *summary = harvest_run(order, &error);
    /* Another node has it. Its end will show in the store, and so will its death. */
    if (g_error_matches(error, SRUGATE_ERROR, ERROR_CLAIMED)) {
        self->delay = MIN(order->settings->every, FIRST_RETRY);
        return;
    }
    milliseconds retry = (milliseconds)FIRST_RETRY << MIN(self->failures, MOST_DOUBLINGS);
    self->failures = error ? self->failures + 1 : 0;
    self->delay = error ? MIN(retry, order->settings->every) : order->settings->every;
    self->failure = error ? g_strdup(error->message) : NULL;
    if (!error)
        log_line("source \"%s\": harvested %s: %s", order->store->name, order->settings->label,
                 summary);
    else if (!*order->cancelled)
        log_line("source \"%s\": the harvest has failed: %s", order->store->name, error->message);
}

static void wait_for_next(void *context)
{
    appointment *self = context;
    g_free(self->store->harvest_failure);
    self->store->harvest_failure = g_steal_pointer(&self->failure);
    timer_start(self->timer, self->delay);
}

static void on_time(void *context)
{
    appointment *self = context;
    workers_submit(self->workers, work, wait_for_next, self);
}

static void free_appointment(void *data)
{
    timer_free(((appointment *)data)->timer);
    g_free(data);
}

schedule *schedule_start(loop *loop, const searcher *searcher)
{
    schedule *self = g_new0(schedule, 1);
    self->pools = g_ptr_array_new_with_free_func((GDestroyNotify)workers_free);
    self->appointments = g_ptr_array_new_with_free_func(free_appointment);
    const GPtrArray *sources = searcher_config(searcher)->everything.sources;
    for (guint i = 0; i < sources->len; i++) {
        const source_settings *store = sources->pdata[i];
        workers *pool = NULL;
        for (const harvest_settings *each = store->harvests; each; each = each->next) {
            if (!each->every)
                continue;
            if (!pool)
                g_ptr_array_add(self->pools, pool = workers_new(loop, 1));
            appointment *added = g_new(appointment, 1);
            *added = (appointment){.order = {.config = searcher_config(searcher),
                                             .store = store,
                                             .settings = each,
                                             .cancelled = &self->cancelled},
                                   .store = (sql_source *)searcher_source(searcher, store),
                                   .workers = pool,
                                   .timer = timer_new(loop, on_time, added)};
            g_ptr_array_add(self->appointments, added);
            on_time(added);
        }
    }
    return self;
}

void schedule_stop(schedule *schedule)
{
    schedule->cancelled = true;
    g_ptr_array_unref(schedule->pools);
    g_ptr_array_unref(schedule->appointments);
    g_free(schedule);
}
