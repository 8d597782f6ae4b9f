/* /status: how each source and harvest is faring, as a page or as JSON. */
#include "base/timestamp.h"
#include "gateway/frontends/web/pages.h"
#include "gateway/frontends/web/site.h"
#include "store/harvesting.h"

/* It is not in the request's arena, since the client may leave while workers are reading stores. */
typedef struct {
    exchange *exchange;
    const config *config;
    json_t *values;
    /* How many stores have yet to answer, plus 1 while they are still being asked. */
    size_t waiting;
    atomic_bool cancelled;
} status_call;

typedef struct {
    status_call *call;
    const source_settings *settings;
    const source *source;
    json_t *values;
    arena *arena;
    GArray *states; /* A harvest_state for each of the source's harvests. */
} harvest_status;

/* JSON is for programs, so its texts are always in English. */
static const translation *language_of(const exchange *exchange)
{
    return site_is_asked_for_json(exchange) ? NULL : exchange->language;
}

static json_t *time_text(const exchange *exchange, gint64 time)
{
    return site_text(time ? timestamp_write(exchange->arena, time, false) : NULL);
}

static const char *age_in_words(arena *arena, const translation *language, size_t seconds)
{
    size_t minutes = seconds / 60;
    size_t hours = minutes / 60;
    size_t days = hours / 24;
    if (days >= 2)
        return translate_plural(arena, language, days, "%zu day ago", "%zu days ago", days);
    if (hours >= 2)
        return translate_plural(arena, language, hours, "%zu h ago", "%zu h ago", hours);
    if (minutes >= 2)
        return translate_plural(arena, language, minutes, "%zu min ago", "%zu min ago", minutes);
    return translate_plural(arena, language, seconds, "%zu s ago", "%zu s ago", seconds);
}

static json_t *age_text(const exchange *exchange, gint64 time)
{
    size_t seconds = MAX(timestamp_now() - time, 0);
    return time ? json_sprintf("%s (%s)",
                               age_in_words(exchange->arena, language_of(exchange), seconds),
                               timestamp_write(exchange->arena, time, false))
                : json_null();
}

/* A caller may be allowed to use a mirror but not its table. Such a caller is shown neither the
 * table's name nor its errors. */
static bool is_withheld(const harvest_status *self, const harvest_settings *harvest)
{
    return harvest->table && !config_source(self->call->config, harvest->table->name);
}

static json_t *failure_text(const char *failure, bool is_withheld)
{
    return site_text(failure && is_withheld ? "the harvest has failed; srugate's log says why"
                                            : failure);
}

static bool read_harvests(void *context, store *store, GError **error)
{
    harvest_status *self = context;
    g_array_set_size(self->states, 0);
    for (const harvest_settings *each = source_harvests(self->settings); each; each = each->next) {
        harvest_state state;
        if (!store_find_harvest(store, self->arena, each->key, &state, error))
            return false;
        g_array_append_val(self->states, state);
    }
    return true;
}

static json_t *harvest_values(const harvest_status *self, const harvest_settings *harvest,
                              const harvest_state *state)
{
    const exchange *exchange = self->call->exchange;
    /* Translators: this ends "From ...", in the place of a database table's name. */
    const char *unnamed = translate(language_of(exchange), "a table");
    return json_pack("{s:o, s:o, s:o?, s:o, s:o}", "origin",
                     site_text(is_withheld(self, harvest) ? unnamed : harvest->label), "harvested",
                     age_text(exchange, state->last_success), "received",
                     state->is_running ? json_integer(state->received) : NULL, "failed",
                     age_text(exchange, state->failure ? state->last_failure : 0), "failure",
                     failure_text(state->failure, is_withheld(self, harvest)));
}

static void add_harvests(const harvest_status *self, const GError *error)
{
    json_t *all = json_array();
    bool has_withheld = false;
    guint i = 0;
    for (const harvest_settings *each = source_harvests(self->settings); each; each = each->next) {
        has_withheld |= is_withheld(self, each);
        if (i < self->states->len)
            json_array_append_new(
                all, harvest_values(self, each, &g_array_index(self->states, harvest_state, i++)));
    }
    json_object_set_new(self->values, "harvests", all);
    json_object_set_new(self->values, "store_fault",
                        error ? site_text(error->message)
                              : failure_text(self->source->harvest_failure, has_withheld));
}

static void reply_when_done(status_call *call)
{
    if (--call->waiting > 0)
        return;
    if (call->cancelled)
        json_decref(call->values);
    else
        site_reply_page_or_json(call->exchange, "status",
                                translate(call->exchange->language, "Status"), call->values);
    config_unref(call->config);
    g_free(call);
}

static void on_harvests_read(void *context, const GError *error)
{
    g_autofree harvest_status *self = context;
    if (!self->call->cancelled)
        add_harvests(self, error);
    g_array_unref(self->states);
    arena_free(self->arena);
    reply_when_done(self->call);
}

static json_t *health_values(const exchange *exchange, const source_health *health)
{
    static const struct {
        const char *name;
        const char *words;
    } states[] = {
        /* Translators: "it" is a catalogue or a database, which is up if it answers searches. */
        [HEALTH_UP] = {"up", N_("It is up.")},
        [HEALTH_DOWN] = {"down", N_("It is down.")},
        [HEALTH_UNTRIED] = {"untried", N_("It has not yet been tried.")},
    };
    json_t *values =
        json_pack("{s:s, s:o, s:o, s:o}", "state", states[health->state].name, "last_answer_time",
                  time_text(exchange, health->answer_time), "last_error",
                  site_text(health->failure ? health->failure->reason : NULL), "last_error_time",
                  time_text(exchange, health->failure_time));
    if (!site_is_asked_for_json(exchange))
        json_object_update_new(values,
                               json_pack("{s:s, s:o, s:o}", "state_in_words",
                                         translate(exchange->language, states[health->state].words),
                                         "answered", age_text(exchange, health->answer_time),
                                         "failed", age_text(exchange, health->failure_time)));
    return values;
}

static json_t *source_values(const source_settings *settings, breaker *source_breaker)
{
    source *source = breaker_source(source_breaker);
    const source_counters *counters = breaker_counters(source_breaker);
    source_usage load = source->backend->usage(source);
    g_autoptr(arena) scratch = arena_new();
    source_knowledge known = source->backend->knowledge
                                 ? source->backend->knowledge(source, scratch)
                                 : (source_knowledge){0};
    return json_pack(
        "{s:s, s:s, s:s, s:s?, s:s?, s:b, s:s?, s:o, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "name",
        settings->name, "title", source_title(settings), "kind", source->backend->name, "system",
        known.system, "system_title", known.title, "unrecognised",
        known.is_identified && !known.system, "misreads", known.misread, "fault",
        site_text(breaker_fault(source_breaker) ? breaker_fault(source_breaker)->reason : NULL),
        "fetches", (json_int_t)counters->times.count, "mean_ms",
        (json_int_t)(counters->times.sum / MAX(counters->times.count, 1)), "errors",
        (json_int_t)counters->errors, "timeouts", (json_int_t)counters->timeouts, "sessions",
        (json_int_t)load.open, "cap", (json_int_t)settings->connections, "waiting",
        (json_int_t)load.waiting);
}

static void cancel_call(void *context)
{
    ((status_call *)context)->cancelled = true;
}

static json_t *gateway_values(const exchange *exchange)
{
    const searcher *searcher = exchange->services->searcher;
    bool is_up = redis_is_up(searcher_redis(searcher));
    const char *redis_state = is_up ? "up" : "away";
    json_t *values =
        json_pack("{s:s, s:s?, s:I, s:[]}", "version", PACKAGE_VERSION, "redis",
                  exchange->caller.config->redis.host ? redis_state : NULL, "result_kib",
                  (json_int_t)(searcher_memory(searcher) / 1024), "sources");
    if (!site_is_asked_for_json(exchange))
        json_object_set_new(values, "redis_is_up", json_boolean(is_up));
    return values;
}

static void add_source(status_call *call, const source_settings *settings)
{
    const searcher *searcher = call->exchange->services->searcher;
    breaker *source_breaker = searcher_breaker(searcher, settings);
    json_t *values = source_values(settings, source_breaker);
    json_object_update_new(values, health_values(call->exchange, breaker_health(source_breaker)));
    json_array_append_new(json_object_get(call->values, "sources"), values);
    if (!source_harvests(settings))
        return;
    source *source = searcher_source(searcher, settings);
    harvest_status *status = g_new(harvest_status, 1);
    *status =
        (harvest_status){call,   settings,    source,
                         values, arena_new(), g_array_new(false, false, sizeof(harvest_state))};
    call->waiting++;
    source->backend->read_store(
        source, &(store_task){NULL, &call->cancelled, read_harvests, on_harvests_read, status});
}

void status_serve(exchange *exchange)
{
    const config *config = exchange->caller.config;
    status_call *call = g_new(status_call, 1);
    *call = (status_call){exchange, config_ref(config), gateway_values(exchange), .waiting = 1};
    http_message_wait(exchange->http, cancel_call, call);
    for (guint i = 0; i < config->everything.sources->len; i++)
        add_source(call, config->everything.sources->pdata[i]);
    reply_when_done(call);
}
