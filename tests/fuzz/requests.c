/* Whole requests by HTTP to a gateway with one Z39.50 target. */
#include "gateway/frontends/web/site.h"
#include "gateway/server/routes.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

typedef struct {
    http_message message;
    loop *loop;
} fuzzed_request;

static const char *find_header(const http_message *message, const char *name)
{
    return g_str_equal(name, "Accept") && message->body->len % 2 ? "application/json" : "";
}

/* The parts of a long reply are left together, so that the whole can be checked. */
static void on_reply(http_message *message)
{
    loop_fn *write_more = g_steal_pointer(&message->when_sent.function);
    if (write_more)
        write_more(message->when_sent.context);
    else if (!message->is_unfinished)
        loop_stop(((fuzzed_request *)message)->loop);
}

static bool has_room(http_message *message)
{
    (void)message;
    return true;
}

static void ask(const char *path, const char *query, const char *body, size_t length)
{
    static const http_transport transport = {find_header, on_reply, has_room, NULL};
    static config *settings;
    static services shared;
    if (!settings) {
        settings = config_new();
        settings->limits.sort_records = 3;
        config_add_url(settings, "z3950://localhost/books", NULL)->sorts = ~0U;
        shared = (services){
            .loop = loop_new(), .site = site_open(settings, NULL), .usage = usage_counts_new()};
    }
    g_autoptr(searcher) sources = searcher_open(settings, shared.loop, NULL);
    shared.searcher = sources;
    g_autoptr(arena) memory = arena_new();
    fuzzed_request request = {http_message_new(&transport, memory), shared.loop};
    http_message *http = &request.message;
    http->method = body ? "POST" : "GET";
    http->sent_path = path;
    http->query = query;
    http->content_type = "text/xml";
    http->base_url = "http://localhost";
    g_string_append_len(http->body, body, (gssize)length);
    exchange served = {http, caller_new(memory, settings, &(client_address){.name = ""}, NULL),
                       &shared, .arena = memory};
    const route *way = routes_find(&served, path);
    if (way->find_token)
        way->find_token(&served);
    routes_serve(way, &served);
    loop_run(shared.loop);
    g_assert_true(g_utf8_validate_len(http->reply->str, http->reply->len, NULL));
    if (g_str_equal(path, "/sru"))
        fuzz_require_xml(http->reply);
    exchange_clear(&served);
    http_message_clear(http);
}

void fuzz_soap(const char *input, size_t length)
{
    ask("/sru", "", input, length);
}

void fuzz_openurl(const char *input, size_t length)
{
    ask("/openurl", "", input, length);
}

/* The first byte chooses what the target is asked. */
void fuzz_z3950(const char *input, size_t length)
{
    static const char *const queries[] = {"query=a&x-debug=1&facetLimit=5", "scanClause=title%3Da",
                                          "query=a+sortBy+title&recordSchema=dc"};
    if (length == 0)
        return;
    fuzz_set_target_replies(input + 1, length - 1);
    ask("/sru", queries[(guchar)*input % G_N_ELEMENTS(queries)], NULL, 0);
}
