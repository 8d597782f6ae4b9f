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
        http_message_add_header(call->exchange->http, "Retry-After", "30");
        http_message_send_text(call->exchange->http, HTTP_UNAVAILABLE,
                               "The store cannot be read now; srugate's log says why.");
    } else if (!call->cancelled) {
        GString *unused = call->exchange->http->reply;
        call->exchange->http->reply = call->reply.out;
        call->reply.out = unused;
        http_message_finish(call->exchange->http, HTTP_OK, "text/xml; charset=utf-8");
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
    const config *settings = exchange->caller.config;
    const source_settings *store = config_source(settings, exchange->name);
    if (!store || backend_for(store) != &backend_store) {
        http_message_send_text(
            exchange->http, HTTP_NOT_FOUND,
            "OAI-PMH is at /oai/NAME for each source that is a store, and this is none.");
        return;
    }
    arena *memory = arena_new();
    parameters given = {.arena = memory};
    http_message_read_form(exchange->http, &given);
    oai_call *call = arena_array(memory, oai_call, 1);
    *call = (oai_call){
        .reply = {.arena = memory,
                  .config = config_ref(settings),
                  .store = store,
                  .base_url = arena_strdup(memory, exchange_url(exchange, "oai", store->name)),
                  .request = oai_request_read(&given),
                  .out = g_string_new(NULL)},
        .source = (sql_source *)searcher_source(exchange->services->searcher, store),
        .exchange = exchange};
    diag_free(given.problem);
    http_message_wait(exchange->http, abandon, call);
    call->job = workers_order(call->source->workers,
                              &(work_order){exchange->caller.name, work, finish, .context = call});
}
