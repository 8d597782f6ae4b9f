#include "gateway/protocol/sru.h"

#include "gateway/protocol/explain.h"
#include "gateway/protocol/restyling.h"
#include "gateway/protocol/scan_reply.h"
#include "gateway/protocol/search_reply.h"
#include "gateway/protocol/soap.h"
#include "gateway/protocol/wsdl.h"

#include <string.h>

typedef struct {
    exchange *exchange;
    const database_settings *database;
    soap_binding binding;
    parameters given;
    sru_request request;
    errand *errand;
    const page *page;
    restyling *restyling;
} sru_call;

static void clear_call(sru_call *call)
{
    sru_request_clear(&call->request);
    g_clear_pointer(&call->given.problem, diag_free);
}

/* Browsers show XML, and apply a stylesheet, only under the types that they know. */
static const char *media_type(const sru_call *call)
{
    if (call->binding.version != SOAP_NONE)
        return soap_media_type(call->binding.version);
    const char *asked = parameters_get(&call->given, "httpAccept");
    const char *accept = asked ? asked : call->exchange->accept;
    if (call->request.version != SRU_2_0)
        return "text/xml; charset=utf-8";
    if (!strstr(accept, "sru+xml") && (call->request.stylesheet || strstr(accept, "/xml")))
        return strstr(accept, "text/xml") ? "text/xml; charset=utf-8"
                                          : "application/xml; charset=utf-8";
    return "application/sru+xml; charset=utf-8";
}

static void write_body(void *context)
{
    static void (*const writers[])(const sru_reply *,
                                   xml_writer *) = {[SRU_EXPLAIN] = explain_write,
                                                    [SRU_SEARCH] = search_reply_write,
                                                    [SRU_SCAN] = scan_reply_write};
    const sru_call *call = context;
    g_auto(xml_writer) xml = xml_writer_on(call->exchange->reply);
    if (call->request.stylesheet)
        xml_stylesheet(&xml, call->request.stylesheet);
    writers[call->request.operation](
        &(sru_reply){call->exchange, &call->request, call->database, call->page, call->restyling},
        &xml);
}

static void send_reply(void *context)
{
    sru_call *call = context;
    const char *type = media_type(call);
    clear_call(call);
    /* Diagnostics go with 200, but many clients send a password only when they are challenged. */
    bool challenges = call->exchange->refusal_status == HTTP_UNAUTHORIZED;
    exchange_finish(call->exchange, challenges ? HTTP_UNAUTHORIZED : HTTP_OK, type);
}

static void reply(sru_call *call)
{
    GString *out = call->exchange->reply;
    if (call->binding.version != SOAP_NONE) {
        soap_write_reply(call->binding.version, out, write_body, call);
    } else {
        g_string_append(out, XML_DECLARATION);
        write_body(call);
        g_string_append_c(out, '\n');
    }
    if (call->restyling)
        call->errand = restyling_start(call->restyling, searcher_workers(call->exchange->searcher),
                                       out, send_reply, call);
    else
        send_reply(call);
}

static void on_page(void *context, const page *answer)
{
    sru_call *call = context;
    exchange_add_state_headers(call->exchange, answer);
    call->page = answer;
    if (call->request.user_schema && answer->hits->len > 0)
        call->restyling = restyling_new(&call->request, call->exchange->config);
    reply(call);
}

static void abandon(void *context)
{
    sru_call *call = context;
    call->errand->cancel(call->errand);
    clear_call(call);
}

static bool begin_errand(sru_call *call)
{
    exchange *exchange = call->exchange;
    sru_request *asked = &call->request;
    if (!parameters_get(&call->given, "x-diagnostics"))
        asked->warn_of_partial = call->database->warn_of_partial;
    asked->request.database = call->database;
    asked->request.caller = exchange->caller;
    call->errand = (asked->operation == SRU_SCAN ? searcher_scan : searcher_search)(
        exchange->searcher, &asked->request, on_page, call, &asked->problem);
    exchange->abandon = abandon;
    exchange->abandon_context = call;
    return call->errand;
}

/* Clients label their bodies carelessly, and no form starts with < or a byte order mark. */
static bool is_soap(const exchange *exchange)
{
    const char *start = exchange->body->str + strspn(exchange->body->str, " \t\r\n");
    return *start == '<' || (guchar)*start >= 0xEF ||
           exchange_has_type(exchange, "text/xml application/soap+xml");
}

/* Returns false if that has already been answered. */
static bool read_parameters(sru_call *call)
{
    exchange *exchange = call->exchange;
    bool has_body = g_str_equal(exchange->method, "POST");
    if (has_body && is_soap(exchange))
        return soap_read_request(exchange, &call->given, &call->binding);
    if (has_body && exchange_has_type(exchange, "multipart/form-data application/json")) {
        exchange_say(exchange, HTTP_BAD_MEDIA_TYPE,
                     "Send a form as application/x-www-form-urlencoded, or send SOAP.");
        return false;
    }
    exchange_read_form(exchange, &call->given);
    return true;
}

const char *sru_find_token(exchange *exchange)
{
    parameters given = {.arena = exchange->arena};
    if (g_str_equal(exchange->method, "POST") && is_soap(exchange))
        soap_read_extensions(exchange, &given);
    else
        exchange_read_form(exchange, &given);
    diag_free(given.problem);
    const char *token = parameters_get(&given, "x-authenticationToken");
    token = token ? token : parameters_get(&given, "x-info-2-auth1.0-authenticationToken");
    return token ? g_strstrip(arena_strdup(exchange->arena, token)) : NULL;
}

void sru_serve(exchange *exchange)
{
    const config *settings = exchange->config;
    sru_call *call = arena_array(exchange->arena, sru_call, 1);
    *call =
        (sru_call){.exchange = exchange,
                   .database = exchange->refusal ? NULL : config_database(settings, exchange->name),
                   .binding = {SOAP_NONE, SRU_2_0},
                   .given.arena = exchange->arena};
    if (!read_parameters(call)) {
        clear_call(call);
        return;
    }
    if (call->database && parameters_has(&call->given, "wsdl")) {
        clear_call(call);
        wsdl_serve(exchange, call->database);
        return;
    }

    call->request = sru_request_read(&call->given, call->binding.highest, settings);
    exchange->asked = call->request.query_text;
    if (!call->database) {
        diag_free(call->request.problem);
        call->request.problem =
            exchange->refusal ? diag_new(DIAG_AUTHENTICATION, NULL, "%s", exchange->refusal)
                              : diag_new(DIAG_DATABASE, exchange->name,
                                         "there is no database or source \"%s\"", exchange->name);
    }
    bool needs_sources =
        call->database && !call->request.problem && call->request.operation != SRU_EXPLAIN;
    if (!needs_sources || !begin_errand(call))
        reply(call);
}
