/* Whole requests to a gateway with one Z39.50 target. The streams here take the place of
 * base/io/stream.c, and answer each message with the next of the input's. */
#include "base/io/stream.h"
#include "gateway/frontends/web/site.h"
#include "gateway/server/routes.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>
#include <yaz/odr.h>

static const char *unsent;
static size_t unsent_length;

struct stream {
    const stream_handlers *handlers;
    void *context;
    timer *turn;
    GByteArray *input;
};

static void deliver(void *context)
{
    stream *self = context;
    if (unsent_length == 0) {
        self->handlers->ended(self->context, "the input has ended");
        return;
    }
    int whole = completeBER(unsent, (int)unsent_length);
    size_t length = whole > 0 ? MIN((size_t)whole, unsent_length) : unsent_length;
    g_autoptr(GByteArray) input = g_byte_array_ref(self->input);
    g_byte_array_append(input, (const guint8 *)unsent, length);
    unsent += length;
    unsent_length -= length;
    timer_start(self->turn, 0);
    self->handlers->received(self->context, input);
}

stream *stream_connect(loop *loop, const char *host, int port, tls_trust *trust,
                       const stream_handlers *handlers, void *context)
{
    (void)host, (void)port, (void)trust;
    stream *self = g_new(stream, 1);
    *self = (stream){handlers, context, timer_new(loop, deliver, self), g_byte_array_new()};
    return self;
}

void stream_send(stream *stream, const void *bytes, size_t length)
{
    (void)bytes, (void)length;
    timer_start(stream->turn, 0);
}

void stream_free(stream *stream)
{
    timer_free(stream->turn);
    g_byte_array_unref(stream->input);
    g_free(stream);
}

static const char *no_header(const exchange *request, const char *name)
{
    (void)request, (void)name;
    return "";
}

/* The parts of a long reply are left together, so that the whole can be checked. */
static void on_reply(exchange *request)
{
    loop_fn *go_on = g_steal_pointer(&request->when_sent);
    if (go_on)
        go_on(request);
    else if (!request->is_unfinished)
        loop_stop(request->loop);
}

static bool has_room(exchange *request)
{
    (void)request;
    return true;
}

static void ask(const char *path, const char *query, const char *body, size_t length)
{
    static config *settings;
    static const site *pages;
    static loop *events;
    if (!settings) {
        settings = config_new();
        settings->limits.sort_records = 3;
        config_add_url(settings, "z3950://localhost/books", NULL)->sorts = ~0U;
        pages = site_open(settings, NULL);
        events = loop_new();
    }
    g_autoptr(searcher) sources = searcher_open(settings, events, NULL);
    g_autoptr(arena) memory = arena_new();
    GString *reply = g_string_new(NULL);
    exchange request = {.arena = memory,
                        .loop = events,
                        .searcher = sources,
                        .site = pages,
                        .config = settings,
                        .method = body ? "POST" : "GET",
                        .query = query,
                        .content_type = "text/xml",
                        .accept = length % 2 ? "application/json" : "",
                        .body = g_string_new_len(body, (gssize)length),
                        .base_url = "http://localhost",
                        .caller = "",
                        .reply = reply,
                        .headers = g_ptr_array_new(),
                        .header = no_header,
                        .has_more = on_reply,
                        .make_room = has_room};
    const route *way = routes_find(&request, path);
    if (way->find_token)
        way->find_token(&request);
    routes_serve(way, &request);
    loop_run(events);
    g_assert_true(g_utf8_validate_len(reply->str, reply->len, NULL));
    if (g_str_equal(path, "/sru"))
        fuzz_require_xml(reply);
    exchange_clear(&request);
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
    unsent = input + 1;
    unsent_length = length - 1;
    ask("/sru", queries[(guchar)*input % G_N_ELEMENTS(queries)], NULL, 0);
}
