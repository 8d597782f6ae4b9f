#include "gateway/frontends/web/metrics.h"

/* No label's value needs escaping: each is a route's path, a source's name, or a word. */
typedef struct {
    GString *out;
    arena *arena;
    const char *family;
} writer;

static void begin(writer *w, const char *family, const char *type, const char *help)
{
    w->family = family;
    g_string_append_printf(w->out, "# HELP srugate_%s %s\n# TYPE srugate_%s %s\n", family, help,
                           family, type);
}

static void write_value(const writer *w, const char *suffix, const char *labels, double value)
{
    g_string_append_printf(w->out, *labels ? "srugate_%s%s{%s} %.15g\n" : "srugate_%s%s%s %.15g\n",
                           w->family, suffix, labels, value);
}

static const char *with(const writer *w, const char *labels, const char *name, const char *value)
{
    return arena_printf(w->arena, "%s%s%s=\"%s\"", labels, *labels ? "," : "", name, value);
}

static void write_histogram(const writer *w, const char *labels, const histogram *times)
{
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        write_value(
            w, "_bucket",
            with(w, labels, "le", arena_printf(w->arena, "%g", histogram_bounds[i] / 1000.0)),
            times->within[i]);
    write_value(w, "_bucket", with(w, labels, "le", "+Inf"), times->count);
    write_value(w, "_sum", labels, times->sum / 1000.0);
    write_value(w, "_count", labels, times->count);
}

static void write_requests(writer *w, const request_counts *seen)
{
    GHashTableIter routes;
    begin(w, "requests_total", "counter", "Requests, by route and HTTP status.");
    g_hash_table_iter_init(&routes, seen->routes);
    for (void *route, *tally; g_hash_table_iter_next(&routes, &route, &tally);) {
        GHashTableIter statuses;
        g_hash_table_iter_init(&statuses, ((route_counts *)tally)->statuses);
        for (void *status, *count; g_hash_table_iter_next(&statuses, &status, &count);)
            write_value(w, "",
                        with(w, with(w, "", "route", route), "status",
                             arena_printf(w->arena, "%u", GPOINTER_TO_UINT(status))),
                        GPOINTER_TO_SIZE(count));
    }
    begin(w, "request_duration_seconds", "histogram", "From a request's first line to its end.");
    g_hash_table_iter_init(&routes, seen->routes);
    for (void *route, *tally; g_hash_table_iter_next(&routes, &route, &tally);)
        write_histogram(w, with(w, "", "route", route), &((route_counts *)tally)->times);
}

static void write_times(const writer *w, const char *labels, breaker *source)
{
    write_histogram(w, labels, &breaker_tally(source)->times);
}

static void write_errors(const writer *w, const char *labels, breaker *source)
{
    write_value(w, "", with(w, labels, "state", "error"), breaker_tally(source)->errors);
    write_value(w, "", with(w, labels, "state", "timeout"), breaker_tally(source)->timeouts);
    write_value(w, "", with(w, labels, "state", "skipped"), breaker_tally(source)->skips);
}

static void write_breaker(const writer *w, const char *labels, breaker *source)
{
    write_value(w, "", labels, breaker_fault(source) != NULL);
}

static source_load load_of(const breaker *source)
{
    return breaker_source(source)->backend->load(breaker_source(source));
}

static void write_sessions(const writer *w, const char *labels, breaker *source)
{
    source_load load = load_of(source);
    write_value(w, "", with(w, labels, "state", "busy"), load.busy);
    write_value(w, "", with(w, labels, "state", "idle"), load.open - load.busy);
}

static void write_waiting(const writer *w, const char *labels, breaker *source)
{
    write_value(w, "", labels, load_of(source).waiting);
}

static void write_sources(writer *w, const exchange *exchange)
{
    static const struct {
        const char *name;
        const char *type;
        const char *help;
        void (*write)(const writer *w, const char *labels, breaker *source);
    } families[] = {
        {"source_duration_seconds", "histogram", "Fetches from a source.", write_times},
        {"source_errors_total", "counter", "Fetches that have failed.", write_errors},
        {"source_breaker_open", "gauge", "1 while a source is skipped.", write_breaker},
        {"source_sessions", "gauge", "Open sessions or connections.", write_sessions},
        {"source_waiting", "gauge", "Fetches that are waiting for a session.", write_waiting},
    };
    const GPtrArray *sources = exchange->caller.config->everything.sources;
    for (size_t f = 0; f < G_N_ELEMENTS(families); f++) {
        begin(w, families[f].name, families[f].type, families[f].help);
        for (guint i = 0; i < sources->len; i++) {
            const source_settings *each = sources->pdata[i];
            families[f].write(w, with(w, "", "source", each->name),
                              searcher_breaker(exchange->services->searcher, each));
        }
    }
}

static void write_gauge(writer *w, const char *name, const char *help, size_t value)
{
    begin(w, name, "gauge", help);
    write_value(w, "", "", value);
}

void metrics_serve(exchange *exchange)
{
    writer w = {exchange->http->reply, exchange->arena, NULL};
    const request_counts *seen = exchange->services->counts;
    const quotas *quotas = exchange->services->quotas;
    write_requests(&w, seen);
    write_sources(&w, exchange);
    write_gauge(&w, "connections", "Clients' connections.", quotas->connections.total);
    write_gauge(&w, "searches", "Requests that are being answered.", quotas->searches.total);
    write_gauge(&w, "buffer_bytes", "Requests and replies on their way.", quotas->buffers.total);
    write_gauge(&w, "incoming_bytes", "Large replies that are coming in from sources.",
                searcher_incoming(exchange->services->searcher)->memory.total);
    write_gauge(&w, "result_bytes", "Result sets.", searcher_memory(exchange->services->searcher));
    if (exchange->caller.config->redis.host)
        write_gauge(&w, "redis_up", "1 while Redis answers.",
                    redis_is_up(searcher_redis(exchange->services->searcher)));
    begin(&w, "reloads_total", "counter", "Reloads of the config.");
    write_value(&w, "", with(&w, "", "result", "ok"), seen->reloads);
    write_value(&w, "", with(&w, "", "result", "failed"), seen->failed_reloads);
    http_message_finish(exchange->http, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8");
}
