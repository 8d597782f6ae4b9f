#include "gateway/protocol/status.h"

#include "backends/sql/jobs.h"
#include "backends/sql/store/harvests.h"
#include "backends/sql/store/store.h"
#include "base/moment.h"
#include "base/text.h"

typedef struct {
    const searcher *searcher;
    exchange *exchange;
    atomic_bool cancelled;
    GString *out;
    const source_settings *store; /* the one being read */
} status_call;

static const char *write_age(arena *arena, gint64 moment)
{
    static const struct {
        gint64 seconds;
        const char *name;
    } units[] = {{SECONDS_IN_DAY, "days"}, {3600, "h"}, {60, "min"}, {1, "s"}};
    gint64 age = MAX(moment_now() - moment, 0);
    size_t i = 0;
    while (units[i].seconds > 1 && age < 2 * units[i].seconds)
        i++;
    return arena_printf(arena, "%" G_GINT64_FORMAT " %s ago (%s)", age / units[i].seconds,
                        units[i].name, moment_write(arena, moment, false));
}

static void add_line(GString *out, const char *indent, const char *text)
{
    g_autofree char *line = text_one_line(text);
    g_string_append_printf(out, "%s%s\n", indent, line);
}

static bool describe_store(void *context, db *db, GError **error)
{
    status_call *call = context;
    g_autoptr(arena) scratch = arena_new();
    if (!store_check(db, error))
        return false;
    for (const harvest_settings *each = call->store->harvests; each; each = each->next) {
        harvest_state state;
        if (!harvest_state_read(db, scratch, each->key, &state, error))
            return false;
        add_line(call->out, "  ", each->label);
        add_line(call->out, "    last harvested: ",
                 state.last_success ? write_age(scratch, state.last_success) : "never");
        if (state.is_running)
            add_line(call->out, "    unfinished: ",
                     arena_printf(scratch, "%" G_GINT64_FORMAT " records so far", state.received));
        add_line(call->out, "    last error: ",
                 state.failure ? arena_printf(scratch, "%s: %s",
                                              write_age(scratch, state.last_failure), state.failure)
                               : "none");
    }
    return true;
}

static void work(void *context)
{
    status_call *call = context;
    const GPtrArray *sources = searcher_config(call->searcher)->everything.sources;
    for (guint i = 0; i < sources->len; i++) {
        call->store = sources->pdata[i];
        if (!call->store->harvests)
            continue;
        g_autoptr(GError) error = NULL;
        add_line(call->out, "", call->store->name);
        db_limit limit = db_limit_in(call->store->timeout, &call->cancelled);
        if (!sql_source_use((sql_source *)searcher_source(call->searcher, call->store), limit,
                            describe_store, call, &error))
            add_line(call->out, "  ", error->message);
    }
}

static void finish(void *context)
{
    g_autofree status_call *call = context;
    g_autoptr(GString) out = call->out;
    if (call->cancelled)
        return;
    const GPtrArray *sources = searcher_config(call->searcher)->everything.sources;
    for (guint i = 0; i < sources->len; i++) {
        const source_settings *store = sources->pdata[i];
        const char *failure =
            store->harvests
                ? ((sql_source *)searcher_source(call->searcher, store))->harvest_failure
                : NULL;
        if (failure)
            add_line(out, "",
                     arena_printf(call->exchange->arena,
                                  "%s: its last scheduled harvest has failed: %s", store->name,
                                  failure));
    }
    g_string_assign(call->exchange->reply, out->len > 0 ? out->str : "No store is harvested.\n");
    exchange_finish(call->exchange, HTTP_OK, "text/plain; charset=utf-8");
}

static void abandon(void *context)
{
    ((status_call *)context)->cancelled = true;
}

/* A proxy on this machine speaks for others. */
static bool is_local(const exchange *exchange)
{
    static const char *const forwarding[] = {"Forwarded", "X-Forwarded-For", "X-Real-IP",
                                             "X-Forwarded-Host", "Via"};
    for (size_t i = 0; i < G_N_ELEMENTS(forwarding); i++)
        if (*exchange->header(exchange, forwarding[i]))
            return false;
    const char *caller = exchange->caller;
    return text_after(caller, "127.") || text_after(caller, "::ffff:127.") ||
           g_str_equal(caller, "::1");
}

void status_serve(exchange *exchange)
{
    if (!is_local(exchange)) {
        exchange_say(exchange, HTTP_FORBIDDEN,
                     "The status is shown only on the gateway's own machine.");
        return;
    }
    status_call *call = g_new(status_call, 1);
    *call = (status_call){
        .searcher = exchange->searcher, .exchange = exchange, .out = g_string_new(NULL)};
    exchange->abandon = abandon;
    exchange->abandon_context = call;
    workers_submit(searcher_workers(exchange->searcher), work, finish, call);
}
