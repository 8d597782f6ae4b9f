#include "gateway/frontends/oai/provider.h"

#include "base/io/log.h"
#include "base/timestamp.h"
#include "gateway/frontends/oai/reply.h"

/* It has an arena of its own, since the client may leave while a worker has it. */
typedef struct {
    oai_reply reply;
    exchange *exchange;
    worker_job *job;
    atomic_bool cancelled;
} oai_call;

static bool write_reply(void *context, store *store, GError **error)
{
    return oai_reply_write(&((oai_call *)context)->reply, store, error);
}

static void on_reply_written(void *context, const GError *error)
{
    oai_call *call = context;
    if (!call->cancelled && error) {
        log_line("source \"%s\": %s", call->reply.source->name, error->message);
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
    config_unref(call->reply.config);
    arena_free(call->reply.arena);
}

static void cancel_call(void *context)
{
    oai_call *call = context;
    call->cancelled = true;
    workers_withdraw(call->job);
}

void oai_serve(exchange *exchange)
{
    const config *settings = exchange->caller.config;
    const source_settings *store = config_source(settings, exchange->name);
    if (!store || !source_is_store(store)) {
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
                  .source = store,
                  .now = timestamp_now(),
                  .base_url = arena_strdup(memory, exchange_url(exchange, "oai", store->name)),
                  .request = oai_request_read(&given),
                  .out = g_string_new(NULL)},
        .exchange = exchange};
    diag_free(given.problem);
    if (call->reply.request.error) {
        oai_reply_write(&call->reply, NULL, NULL);
        on_reply_written(call, NULL);
        return;
    }
    http_message_wait(exchange->http, cancel_call, call);
    source *open = searcher_source(exchange->services->searcher, store);
    call->job =
        open->backend->read_store(open, &(store_task){exchange->caller.name, &call->cancelled,
                                                      write_reply, on_reply_written, call});
}
