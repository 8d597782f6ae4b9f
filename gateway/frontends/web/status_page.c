/* /status: how each source and harvest is faring, as a page or as JSON. */
#include "base/timestamp.h"
#include "gateway/frontends/web/pages.h"
#include "gateway/frontends/web/site.h"
#include "store/store.h"

/* The client may leave while workers have it. */
typedef struct {
    exchange *exchange;
    const config *config;
    json_t *values;
    size_t waiting;
    atomic_bool cancelled;
} status_call;

typedef struct {
    status_call *call;
    const source_settings *settings;
    const source *source;
    json_t *described;
    json_t *harvests;
} harvest_status;

static json_t *describe_age(arena *arena, gint64 timestamp)
{
    static const struct {
        gint64 seconds;
        const char *name;
    } units[] = {{SECONDS_IN_DAY, "days"}, {3600, "h"}, {60, "min"}, {1, "s"}};
    gint64 age = MAX(timestamp_now() - timestamp, 0);
    size_t i = 0;
    while (units[i].seconds > 1 && age < 2 * units[i].seconds)
        i++;
    return timestamp ? json_sprintf("%" G_GINT64_FORMAT " %s ago (%s)", age / units[i].seconds,
                                    units[i].name, timestamp_write(arena, timestamp, false))
                     : json_null();
}

/* A mirror may be open to a caller who must not learn of its table, by name or by its errors. */
static bool is_withheld(const harvest_status *self, const harvest_settings *harvest)
{
    return harvest->table && !config_source(self->call->config, harvest->table->name);
}

static json_t *describe_failure(const char *failure, bool is_withheld)
{
    return site_text(failure && is_withheld ? "the harvest has failed; srugate's log says why"
                                            : failure);
}

static bool read_harvests(void *context, store *store, GError **error)
{
    harvest_status *self = context;
    g_autoptr(arena) scratch = arena_new();
    json_array_clear(self->harvests);
    for (const harvest_settings *each = self->settings->harvests; each; each = each->next) {
        harvest_state state;
        if (!store_find_harvest(store, scratch, each->key, &state, error))
            return false;
        json_array_append_new(
            self->harvests,
            json_pack("{s:o, s:o, s:o?, s:o, s:o}", "origin",
                      site_text(is_withheld(self, each) ? "a table" : each->label), "harvested",
                      describe_age(scratch, state.last_success), "received",
                      state.is_running ? json_integer(state.received) : NULL, "failed",
                      describe_age(scratch, state.failure ? state.last_failure : 0), "failure",
                      describe_failure(state.failure, is_withheld(self, each))));
    }
    return true;
}

static void reply_when_done(status_call *call)
{
    if (--call->waiting > 0)
        return;
    if (call->cancelled)
        json_decref(call->values);
    else
        site_answer(call->exchange, "status", "Status", call->values);
    config_unref(call->config);
    g_free(call);
}

static void finish(void *context, const GError *error)
{
    g_autofree harvest_status *self = context;
    json_object_set_new(self->described, "harvests", self->harvests);
    bool has_withheld = false;
    for (const harvest_settings *each = self->settings->harvests; each; each = each->next)
        has_withheld |= is_withheld(self, each);
    json_object_set_new(self->described, "store_fault",
                        error ? site_text(error->message)
                              : describe_failure(self->source->harvest_failure, has_withheld));
    reply_when_done(self->call);
}

static json_t *describe_source(const source_settings *settings, breaker *guard)
{
    source *open = breaker_source(guard);
    const source_counters *tally = breaker_counters(guard);
    source_load load = open->backend->load(open);
    return json_pack("{s:s, s:s, s:o, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "name", settings->name,
                     "kind", open->backend->name, "fault",
                     site_text(breaker_fault(guard) ? breaker_fault(guard)->reason : NULL),
                     "fetches", (json_int_t)tally->times.count, "mean_ms",
                     (json_int_t)(tally->times.sum / MAX(tally->times.count, 1)), "errors",
                     (json_int_t)tally->errors, "timeouts", (json_int_t)tally->timeouts, "sessions",
                     (json_int_t)load.open, "cap", (json_int_t)settings->connections, "waiting",
                     (json_int_t)load.waiting);
}

static void abandon(void *context)
{
    ((status_call *)context)->cancelled = true;
}

void status_serve(exchange *exchange)
{
    const searcher *sources = exchange->services->searcher;
    const config *view = exchange->caller.config;
    json_t *described = json_array();
    status_call *call = g_new(status_call, 1);
    *call = (status_call){
        .exchange = exchange,
        .config = config_ref(view),
        .values = json_pack("{s:s, s:s?, s:I, s:o}", "version", PACKAGE_VERSION, "redis",
                            !view->redis.host                      ? NULL
                            : redis_is_up(searcher_redis(sources)) ? "up"
                                                                   : "away",
                            "result_kib", (json_int_t)(searcher_memory(sources) / 1024), "sources",
                            described),
        .waiting = 1};
    http_message_wait(exchange->http, abandon, call);
    for (guint i = 0; i < view->everything.sources->len; i++) {
        const source_settings *each = view->everything.sources->pdata[i];
        json_array_append_new(described, describe_source(each, searcher_breaker(sources, each)));
        if (!each->harvests)
            continue;
        source *open = searcher_source(sources, each);
        harvest_status *status = g_new(harvest_status, 1);
        *status = (harvest_status){call, each, open, json_array_get(described, i), json_array()};
        call->waiting++;
        open->backend->read_store(
            open, &(store_task){NULL, &call->cancelled, read_harvests, finish, status});
    }
    reply_when_done(call);
}
