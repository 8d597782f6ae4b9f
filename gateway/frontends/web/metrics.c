#include "gateway/frontends/web/metrics.h"

/* No label's value needs escaping: each is a route's path, a name from the config, or a word. */
typedef struct {
    GString *out;
    arena *arena;
    const char *family;
} metrics_writer;

static void begin_family(metrics_writer *writer, const char *family, const char *type,
                         const char *help)
{
    writer->family = family;
    g_string_append_printf(writer->out, "# HELP srugate_%s %s\n# TYPE srugate_%s %s\n", family,
                           help, family, type);
}

static void write_value(const metrics_writer *writer, const char *suffix, const char *labels,
                        double value)
{
    g_string_append_printf(writer->out,
                           *labels ? "srugate_%s%s{%s} %.15g\n" : "srugate_%s%s%s %.15g\n",
                           writer->family, suffix, labels, value);
}

static const char *add_label(const metrics_writer *writer, const char *labels, const char *name,
                             const char *value)
{
    return arena_printf(writer->arena, "%s%s%s=\"%s\"", labels, *labels ? "," : "", name, value);
}

static void write_histogram(const metrics_writer *writer, const char *labels,
                            const histogram *times)
{
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        write_value(writer, "_bucket",
                    add_label(writer, labels, "le",
                              arena_printf(writer->arena, "%g", histogram_bounds[i] / 1000.0)),
                    times->within[i]);
    write_value(writer, "_bucket", add_label(writer, labels, "le", "+Inf"), times->count);
    write_value(writer, "_sum", labels, times->sum / 1000.0);
    write_value(writer, "_count", labels, times->count);
}

static void write_requests(metrics_writer *writer, const request_counts *served)
{
    GHashTableIter routes;
    begin_family(writer, "requests_total", "counter", "Requests, by route and HTTP status.");
    g_hash_table_iter_init(&routes, served->routes);
    for (void *route, *counts; g_hash_table_iter_next(&routes, &route, &counts);) {
        GHashTableIter statuses;
        g_hash_table_iter_init(&statuses, ((route_counts *)counts)->statuses);
        for (void *status, *count; g_hash_table_iter_next(&statuses, &status, &count);)
            write_value(writer, "",
                        add_label(writer, add_label(writer, "", "route", route), "status",
                                  arena_printf(writer->arena, "%u", GPOINTER_TO_UINT(status))),
                        GPOINTER_TO_SIZE(count));
    }
    begin_family(writer, "request_duration_seconds", "histogram",
                 "From a request's first line to its end.");
    g_hash_table_iter_init(&routes, served->routes);
    for (void *route, *counts; g_hash_table_iter_next(&routes, &route, &counts);)
        write_histogram(writer, add_label(writer, "", "route", route),
                        &((route_counts *)counts)->times);
}

static void write_times(const metrics_writer *writer, const char *labels, breaker *source)
{
    write_histogram(writer, labels, &breaker_counters(source)->times);
}

static void write_errors(const metrics_writer *writer, const char *labels, breaker *source)
{
    write_value(writer, "", add_label(writer, labels, "state", "error"),
                breaker_counters(source)->errors);
    write_value(writer, "", add_label(writer, labels, "state", "timeout"),
                breaker_counters(source)->timeouts);
    write_value(writer, "", add_label(writer, labels, "state", "skipped"),
                breaker_counters(source)->skips);
}

static void write_breaker(const metrics_writer *writer, const char *labels, breaker *source)
{
    write_value(writer, "", labels, breaker_fault(source) != NULL);
}

static source_usage load_of(const breaker *source)
{
    return breaker_source(source)->backend->usage(breaker_source(source));
}

static void write_sessions(const metrics_writer *writer, const char *labels, breaker *source)
{
    source_usage load = load_of(source);
    write_value(writer, "", add_label(writer, labels, "state", "busy"), load.busy);
    write_value(writer, "", add_label(writer, labels, "state", "idle"), load.open - load.busy);
}

static void write_waiting(const metrics_writer *writer, const char *labels, breaker *source)
{
    write_value(writer, "", labels, load_of(source).waiting);
}

static void write_sources(metrics_writer *writer, const exchange *exchange)
{
    static const struct {
        const char *name;
        const char *type;
        const char *help;
        void (*write)(const metrics_writer *writer, const char *labels, breaker *source);
    } families[] = {
        {"source_duration_seconds", "histogram", "Fetches from a source.", write_times},
        {"source_errors_total", "counter", "Fetches that have failed.", write_errors},
        {"source_breaker_open", "gauge", "1 while a source is skipped.", write_breaker},
        {"source_sessions", "gauge", "Open sessions or connections.", write_sessions},
        {"source_waiting", "gauge", "Fetches that are waiting for a session.", write_waiting},
    };
    const GPtrArray *sources = exchange->caller.config->everything.sources;
    for (size_t f = 0; f < G_N_ELEMENTS(families); f++) {
        begin_family(writer, families[f].name, families[f].type, families[f].help);
        for (guint i = 0; i < sources->len; i++) {
            const source_settings *each = sources->pdata[i];
            families[f].write(writer, add_label(writer, "", "source", each->name),
                              searcher_breaker(exchange->services->searcher, each));
        }
    }
}

/* `kind` is "database" or "source". It takes the rows over. */
static void write_usage(metrics_writer *writer, const char *kind, GArray *rows)
{
    static const struct {
        const char *name;
        const char *help;
    } families[USAGE_COUNT] = {
        [USAGE_SEARCHES] = {"searches_total", "Searches, without their later pages."},
        [USAGE_EMPTY] = {"empty_searches_total", "Searches that were answered with no hits."},
        [USAGE_FAILED] = {"failed_searches_total", "Searches that were not answered."},
        [USAGE_HITS] = {"hits_total", "The hits that searches have found."},
    };
    for (usage_measure measure = 0; measure < USAGE_COUNT; measure++) {
        begin_family(writer, arena_printf(writer->arena, "%s_%s", kind, families[measure].name),
                     "counter", families[measure].help);
        for (guint i = 0; i < rows->len; i++) {
            const usage_row *row = &g_array_index(rows, usage_row, i);
            write_value(writer, "",
                        add_label(writer, add_label(writer, "", kind, row->name), "protocol",
                                  search_protocol_name(row->protocol)),
                        row->values[measure]);
        }
    }
    g_array_unref(rows);
}

static void write_gauge(metrics_writer *writer, const char *name, const char *help, size_t value)
{
    begin_family(writer, name, "gauge", help);
    write_value(writer, "", "", value);
}

void metrics_serve(exchange *exchange)
{
    metrics_writer writer = {exchange->http->reply, exchange->arena, NULL};
    const request_counts *served = exchange->services->counts;
    const quotas *quotas = exchange->services->quotas;
    write_requests(&writer, served);
    write_sources(&writer, exchange);
    const usage_counts *usage = exchange->services->usage;
    write_usage(&writer, "database", usage_counts_of_databases(usage, exchange->caller.config));
    write_usage(&writer, "source", usage_counts_of_sources(usage, exchange->caller.config));
    write_gauge(&writer, "connections", "Clients' connections.", quotas->connections.total);
    write_gauge(&writer, "searches", "Requests that are being answered.", quotas->searches.total);
    write_gauge(&writer, "buffer_bytes", "Requests and replies on their way.",
                quotas->buffers.total);
    write_gauge(&writer, "incoming_bytes", "Large replies that are coming in from sources.",
                searcher_incoming(exchange->services->searcher)->memory.total);
    write_gauge(&writer, "result_bytes", "Result sets.",
                searcher_memory(exchange->services->searcher));
    if (exchange->caller.config->redis.host)
        write_gauge(&writer, "redis_up", "1 while Redis answers.",
                    redis_is_up(searcher_redis(exchange->services->searcher)));
    begin_family(&writer, "reloads_total", "counter", "Reloads of the config.");
    write_value(&writer, "", add_label(&writer, "", "result", "ok"), served->reloads);
    write_value(&writer, "", add_label(&writer, "", "result", "failed"), served->failed_reloads);
    http_message_finish(exchange->http, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8");
}
