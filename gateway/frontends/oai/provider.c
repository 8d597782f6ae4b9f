#include "gateway/frontends/oai/provider.h"

#include "backends/registry.h"
#include "backends/sql/jobs.h"
#include "base/io/log.h"
#include "base/timestamp.h"
#include "gateway/frontends/oai/reply.h"

#include <string.h>

/* It has an arena of its own, since the client may leave while a worker has it. */
typedef struct {
    oai_reply reply;
    sql_source *source;
    exchange *exchange;
    worker_job *job;
    atomic_bool cancelled;
    GError *error;
} oai_call;

static bool write_reply(void *context, db *db, GError **error)
{
    return oai_reply_write(&((oai_call *)context)->reply, db, error);
}

static void work(void *context)
{
    oai_call *call = context;
    call->reply.now = timestamp_now();
    db_limit limit = db_limit_in(call->reply.store->timeout, &call->cancelled);
    if (call->reply.request.error)
        oai_reply_write(&call->reply, NULL, NULL);
    else if (!call->cancelled)
        sql_source_use(call->source, limit, write_reply, call, &call->error);
}

static void finish(void *context)
{
    oai_call *call = context;
    if (!call->cancelled && call->error) {
        log_line("source \"%s\": %s", call->reply.store->name, call->error->message);
        exchange_add_header(call->exchange, "Retry-After", "30");
        exchange_say(call->exchange, HTTP_UNAVAILABLE,
                     "The store cannot be read now; srugate's log says why.");
    } else if (!call->cancelled) {
        GString *unused = call->exchange->reply;
        call->exchange->reply = call->reply.out;
        call->reply.out = unused;
        exchange_finish(call->exchange, HTTP_OK, "text/xml; charset=utf-8");
    }
    g_string_free(call->reply.out, true);
    g_clear_error(&call->error);
    config_unref(call->reply.config);
    arena_free(call->reply.arena);
}

static void abandon(void *context)
{
    oai_call *call = context;
    call->cancelled = true;
    workers_withdraw(call->job);
}

void oai_serve(exchange *exchange)
{
    const config *settings = exchange->config;
    const source_settings *store = config_source(settings, exchange->name);
    if (!store || backend_for(store) != &backend_store) {
        exchange_say(exchange, HTTP_NOT_FOUND,
                     "OAI-PMH is at /oai/NAME for each source that is a store, and this is none.");
        return;
    }
    arena *memory = arena_new();
    parameters given = {.arena = memory};
    exchange_read_form(exchange, &given);
    oai_call *call = arena_array(memory, oai_call, 1);
    *call = (oai_call){
        .reply = {.arena = memory,
                  .config = config_ref(settings),
                  .store = store,
                  .base_url = arena_strdup(memory, exchange_url(exchange, "oai", store->name)),
                  .request = oai_request_read(&given),
                  .out = g_string_new(NULL)},
        .source = (sql_source *)searcher_source(exchange->searcher, store),
        .exchange = exchange};
    diag_free(given.problem);
    exchange->abandon = abandon;
    exchange->abandon_context = call;
    call->job = workers_order(call->source->workers,
                              &(work_order){exchange->caller, work, finish, .context = call});
}
