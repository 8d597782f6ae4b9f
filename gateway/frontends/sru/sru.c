#include "gateway/frontends/sru/sru.h"

#include "base/io/log.h"
#include "base/text/decode.h"
#include "gateway/frontends/page_reply.h"
#include "gateway/frontends/sru/explain.h"
#include "gateway/frontends/sru/record_identifier.h"
#include "gateway/frontends/sru/scan_reply.h"
#include "gateway/frontends/sru/search_reply.h"
#include "gateway/frontends/sru/soap.h"
#include "gateway/frontends/sru/wsdl.h"
#include "gateway/search/corrections/corrected_search.h"

#include <string.h>

typedef struct {
    exchange *exchange;
    const database_settings *database;
    soap_binding binding;
    parameters given;
    sru_request request;
    xml_writer xml;
    const char *ending; /* What follows the reply's top element. */
    size_t body_start;  /* Where that element goes in a SOAP envelope. */
    size_t next_hit;
    GError *stylesheet_failure;
} sru_call;

static void clear_call(void *context)
{
    sru_call *call = context;
    if (call->stylesheet_failure)
        log_line("schema \"%s\": %s", call->request.schema.user->name,
                 call->stylesheet_failure->message);
    g_clear_error(&call->stylesheet_failure);
    xml_writer_clear(&call->xml);
    sru_request_clear(&call->request);
    g_clear_pointer(&call->given.problem, diag_free);
}

/* Browsers show XML, and apply a stylesheet, only under the types that they know. */
static const char *media_type(const sru_call *call)
{
    if (call->binding.version != SOAP_NONE)
        return soap_media_type(call->binding.version);
    const char *asked = parameters_get(&call->given, "httpAccept");
    const char *accept = asked ? asked : http_message_header(call->exchange->http, "Accept");
    if (call->request.version != SRU_2_0)
        return "text/xml; charset=utf-8";
    if (!strstr(accept, "sru+xml") && (call->request.stylesheet || strstr(accept, "/xml")))
        return strstr(accept, "text/xml") ? "text/xml; charset=utf-8"
                                          : "application/xml; charset=utf-8";
    return "application/sru+xml; charset=utf-8";
}

static void note_body_start(void *context)
{
    sru_call *call = context;
    call->body_start = call->exchange->http->reply->len;
}

/* Writes what stands before the reply's top element. */
static void begin_reply(sru_call *call)
{
    exchange *exchange = call->exchange;
    /* SRU sends diagnostics with status 200. But many clients send a password only after a 401. */
    bool challenges = exchange->refusal_status == HTTP_UNAUTHORIZED;
    http_message_begin(exchange->http, challenges ? HTTP_UNAUTHORIZED : HTTP_OK, media_type(call));
    if (call->binding.version == SOAP_NONE) {
        g_string_append(exchange->http->reply, XML_DECLARATION);
        call->ending = "\n";
    } else {
        soap_write_reply(call->binding.version, exchange->http->reply, note_body_start, call);
        call->ending = arena_strdup(exchange->arena, exchange->http->reply->str + call->body_start);
        g_string_truncate(exchange->http->reply, call->body_start);
    }
    if (call->request.stylesheet)
        xml_stylesheet(&call->xml, call->request.stylesheet);
}

static void end_reply(void *context)
{
    const sru_call *call = context;
    g_string_append(call->exchange->http->reply, call->ending);
    http_message_finish(call->exchange->http, HTTP_OK, NULL);
}

/* `page` is the page of a scan, or NULL. */
static void write_reply_without_records(sru_call *call, const result_page *page)
{
    static void (*const writers[])(const sru_reply *,
                                   xml_writer *) = {[SRU_EXPLAIN] = explain_write,
                                                    [SRU_SEARCH] = search_reply_write,
                                                    [SRU_SCAN] = scan_reply_write};
    begin_reply(call);
    writers[call->request.operation](
        &(sru_reply){call->exchange, &call->request, call->database, page}, &call->xml);
    end_reply(call);
}

static bool write_next_hit(void *context)
{
    sru_call *call = context;
    sru_reply reply = {call->exchange, &call->request, call->database, call->exchange->page};
    size_t index = call->next_hit++;
    if (index == 0)
        search_reply_begin(&reply, &call->xml);
    if (index < reply.page->hits->len)
        search_reply_add(&reply, index, &call->xml, &call->stylesheet_failure);
    else
        search_reply_end(&reply, &call->xml);
    return index < reply.page->hits->len;
}

static void on_page(void *context, const result_page *page)
{
    sru_call *call = context;
    exchange_add_state_headers(call->exchange, page);
    if (call->request.operation == SRU_SCAN) {
        write_reply_without_records(call, page);
        return;
    }
    exchange_count_search(
        call->exchange,
        (counted_search){PROTOCOL_SRU, call->database, call->request.query_text, false}, page);
    begin_reply(call);
    page_reply_write(call->exchange, page,
                     (page_writer){write_next_hit, end_reply, call, call->request.schema.user});
}

static holder_search_spec holders_wanted(const sru_call *call)
{
    holder_search_spec spec = exchange_holder_spec(call->exchange, call->database);
    spec.timeout = call->request.request.timeout;
    return spec;
}

static void complete_holders(void *context, const result_page *page)
{
    sru_call *call = context;
    holder_search_spec spec = holders_wanted(call);
    http_message_wait(call->exchange->http, NULL, NULL);
    if (http_message_hold(call->exchange->http, result_page_memory(page), NULL, NULL))
        exchange_wait_for(call->exchange, holder_search_complete(&spec, page, on_page, call));
}

static pending_search *begin_search(sru_call *call)
{
    sru_request *asked = &call->request;
    holder_search_spec spec = holders_wanted(call);
    if (asked->operation == SRU_SCAN)
        return searcher_scan(spec.searcher, &asked->request, on_page, call, &asked->problem);
    if (record_identifier_is_sought(&asked->request))
        return record_identifier_search(call->exchange->arena, &spec, &asked->request, on_page,
                                        call, &asked->problem);
    return corrected_search_begin(spec.searcher, &asked->request,
                                  asked->schema.format ? on_page : complete_holders, call,
                                  &asked->problem);
}

static bool count_scan_memory(const sru_call *call)
{
    exchange *exchange = call->exchange;
    search_request scan = call->request.request;
    scan.database = call->database;
    size_t memory = search_request_scan_memory(&scan, &exchange->caller.config->limits);
    return http_message_hold(exchange->http, memory, NULL, NULL);
}

static bool ask_sources(sru_call *call)
{
    exchange *exchange = call->exchange;
    sru_request *asked = &call->request;
    if (!parameters_get(&call->given, "x-diagnostics"))
        asked->warn_of_partial = call->database->warn_of_partial;
    asked->request.database = call->database;
    asked->request.caller = exchange->caller.name;
    pending_search *search = begin_search(call);
    if (search)
        exchange_wait_for(exchange, search);
    return search;
}

/* Clients label their bodies carelessly, and no form starts with < or a byte order mark. */
static bool is_soap(const exchange *exchange)
{
    const char *start = exchange->http->body->str + strspn(exchange->http->body->str, " \t\r\n");
    return *start == '<' ||
           byte_order_mark_find(exchange->http->body->str, exchange->http->body->len).charset ||
           http_message_has_type(exchange->http, "text/xml application/soap+xml");
}

/* Returns false if the request cannot be read, and has been answered for that reason. */
static bool read_parameters(sru_call *call)
{
    exchange *exchange = call->exchange;
    bool has_body = http_message_is_post(exchange->http);
    if (has_body && is_soap(exchange))
        return soap_read_request(exchange, &call->given, &call->binding);
    if (has_body && http_message_has_type(exchange->http, "multipart/form-data application/json")) {
        http_message_send_text(exchange->http, HTTP_BAD_MEDIA_TYPE,
                               "Send a form as application/x-www-form-urlencoded, or send SOAP.");
        return false;
    }
    http_message_read_form(exchange->http, &call->given);
    return true;
}

const char *sru_find_token(exchange *exchange)
{
    parameters given = {.arena = exchange->arena};
    if (http_message_is_post(exchange->http) && is_soap(exchange))
        soap_read_extensions(exchange, &given);
    else
        http_message_read_form(exchange->http, &given);
    diag_free(given.problem);
    const char *token = parameters_get(&given, "x-authenticationToken");
    token = token ? token : parameters_get(&given, "x-info-2-auth1.0-authenticationToken");
    return token ? g_strstrip(arena_strdup(exchange->arena, token)) : NULL;
}

void sru_serve(exchange *exchange)
{
    const config *settings = exchange->caller.config;
    sru_call *call = arena_array(exchange->arena, sru_call, 1);
    *call =
        (sru_call){.exchange = exchange,
                   .database = exchange->refusal ? NULL : config_database(settings, exchange->name),
                   .binding = {SOAP_NONE, SRU_2_0},
                   .given.arena = exchange->arena,
                   .xml = xml_writer_on(exchange->http->reply)};
    exchange_on_end(exchange, clear_call, call);
    if (!read_parameters(call))
        return;
    if (call->database && parameters_has(&call->given, "wsdl")) {
        wsdl_serve(exchange, call->database);
        return;
    }

    call->request = sru_request_read(&call->given, call->binding.highest, settings);
    exchange->http->posted_query = call->request.query_text;
    if (!call->database) {
        diag_free(call->request.problem);
        call->request.problem =
            exchange->refusal ? diag_new(DIAG_AUTHENTICATION, NULL, "%s", exchange->refusal)
                              : diag_new(DIAG_DATABASE, exchange->name,
                                         "there is no database or source \"%s\"", exchange->name);
    }
    bool needs_sources =
        call->database && !call->request.problem && call->request.operation != SRU_EXPLAIN;
    if (needs_sources && call->request.operation == SRU_SCAN && !count_scan_memory(call))
        return;
    if (!needs_sources || !ask_sources(call))
        write_reply_without_records(call, NULL);
}
