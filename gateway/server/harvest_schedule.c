#include "gateway/server/harvest_schedule.h"

#include "backends/sql/address.h"
#include "base/error.h"
#include "base/io/log.h"
#include "base/timestamp.h"
#include "ingest/harvest/harvest.h"
#include "store/harvesting.h"

/* After a failure it waits a minute, then two, then four, but never longer than its every:. */
enum { FIRST_RETRY_MS = 60 * 1000, MOST_DOUBLINGS = 16 };

typedef struct {
    harvest_request request;
    source *source;
    workers *workers;
    timer *timer;
    unsigned failures;  /* How many there have been in a row. */
    milliseconds delay; /* Until it is due again. */
    char *failure;      /* The message, on its way from the thread to the source. */
} scheduled_harvest;

struct harvest_schedule {
    arena *arena;
    atomic_bool cancelled;
    GPtrArray *threads; /* Each is a pool of one worker. */
    GPtrArray *harvests;
};

/* The store knows when the harvest is due, since another process may have run it. */
static bool find_delay(void *context, store *store, GError **error)
{
    scheduled_harvest *self = context;
    g_autoptr(arena) scratch = arena_new();
    harvest_state state;
    if (!store_find_harvest(store, scratch, self->request.settings->key, &state, error))
        return false;
    milliseconds every = self->request.settings->every;
    self->delay = state.is_running
                      ? 0
                      : CLAMP(every - (timestamp_now() - state.last_success) * 1000, 0, every);
    return true;
}

/* Runs on the store's thread, and sets the delay. A store that cannot be read counts as due. */
static void harvest_if_due(void *context)
{
    scheduled_harvest *self = context;
    const harvest_request *request = &self->request;
    self->delay = 0;
    db_limit limit = {.cancelled = request->cancelled};
    store_read(sql_address_of(request->source), limit, limit, find_delay, self, NULL);
    if (self->delay > 0 || *request->cancelled)
        return;

    g_autoptr(GError) error = NULL;
    g_autofree char *summary = harvest_run(request, &error);
    /* Another process is running this harvest. The next look at the store will show whether it has
     * finished. */
    if (g_error_matches(error, SRUGATE_ERROR, ERROR_LOCKED)) {
        self->delay = MIN(request->settings->every, FIRST_RETRY_MS);
        return;
    }
    milliseconds retry = (milliseconds)FIRST_RETRY_MS << MIN(self->failures, MOST_DOUBLINGS);
    self->failures = error ? self->failures + 1 : 0;
    self->delay = error ? MIN(retry, request->settings->every) : request->settings->every;
    self->failure = error ? g_strdup(error->message) : NULL;
    if (!error)
        log_line("source \"%s\": harvested %s: %s", request->source->name, request->settings->label,
                 summary);
    else if (!*request->cancelled)
        log_line("source \"%s\": the harvest has failed: %s", request->source->name,
                 error->message);
}

static void wait_for_next(void *context)
{
    scheduled_harvest *self = context;
    g_free(self->source->harvest_failure);
    self->source->harvest_failure = g_steal_pointer(&self->failure);
    timer_start(self->timer, self->delay);
}

static void on_time(void *context)
{
    scheduled_harvest *self = context;
    workers_submit(self->workers, harvest_if_due, wait_for_next, self);
}

static void free_harvest(void *data)
{
    timer_free(((scheduled_harvest *)data)->timer);
    g_free(data);
}

static void add_store(harvest_schedule *self, loop *loop, const searcher *searcher,
                      const source_settings *settings)
{
    workers *thread = NULL;
    for (const harvest_settings *each = source_harvests(settings); each; each = each->next) {
        if (!each->every)
            continue;
        if (!thread)
            g_ptr_array_add(self->threads, thread = workers_new(loop, 1));
        scheduled_harvest *added = g_new(scheduled_harvest, 1);
        *added = (scheduled_harvest){
            .request = config_harvest_request(searcher_config(searcher), settings, self->arena),
            .source = searcher_source(searcher, settings),
            .workers = thread,
            .timer = timer_new(loop, on_time, added)};
        added->request.settings = each;
        added->request.cancelled = &self->cancelled;
        g_ptr_array_add(self->harvests, added);
        on_time(added);
    }
}

harvest_schedule *harvest_schedule_start(loop *loop, const searcher *searcher)
{
    harvest_schedule *self = g_new0(harvest_schedule, 1);
    self->arena = arena_new();
    self->threads = g_ptr_array_new_with_free_func((GDestroyNotify)workers_free);
    self->harvests = g_ptr_array_new_with_free_func(free_harvest);
    const GPtrArray *sources = searcher_config(searcher)->everything.sources;
    for (guint i = 0; i < sources->len; i++)
        add_store(self, loop, searcher, sources->pdata[i]);
    return self;
}

void harvest_schedule_stop(harvest_schedule *schedule)
{
    schedule->cancelled = true;
    g_ptr_array_unref(schedule->threads);
    g_ptr_array_unref(schedule->harvests);
    arena_free(schedule->arena);
    g_free(schedule);
}
