#include "gateway/frontends/feed/feed.h"

#include "base/text/form.h"
#include "base/text/text.h"
#include "gateway/frontends/feed/rss.h"
#include "gateway/frontends/narrowing.h"
#include "gateway/frontends/page_reply.h"

#include <string.h>

enum { DEFAULT_ITEMS = 50, SHORT_NAME = 16 };

typedef struct {
    exchange *exchange;
    const database_settings *database;
    rss_channel channel;
    rss_writer *writer;
    GChecksum *digest; /* NULL once the feed has its ETag */
} feed_call;

static void refuse(exchange *exchange, const diag *problem)
{
    g_autofree char *message = diag_message(problem);

    http_message_send_text(exchange->http,
                           diag_is_about_request(problem) ? HTTP_BAD_REQUEST : HTTP_UNAVAILABLE,
                           "%s", message);
}

static void begin_reply(exchange *exchange, const char *digest)
{
    const char *tag = arena_printf(exchange->arena, "\"%s\"", digest);
    const char *known = http_message_header(exchange->http, "If-None-Match");
    http_message_add_header(exchange->http, "ETag", tag);

    http_message_begin(exchange->http,
                       strstr(known, tag) || g_str_equal(known, "*") ? HTTP_NOT_MODIFIED : HTTP_OK,
                       "application/rss+xml; charset=utf-8");
}

static void clear_call(void *context)
{
    feed_call *call = context;
    g_clear_pointer(&call->writer, rss_writer_free);
    g_clear_pointer(&call->digest, g_checksum_free);
}

/* The feed is written twice. The ETag has to go out before a long feed is whole, so the first time
 * serves only to work out its digest. */
static bool write_more(void *context)
{
    feed_call *call = context;
    exchange *exchange = call->exchange;
    if (!call->writer)
        call->writer = rss_writer_new(&call->channel, exchange->page, exchange->http->reply);
    bool has_more = rss_writer_step(call->writer);
    if (!call->digest)
        return has_more;

    g_checksum_update(call->digest, (const guchar *)exchange->http->reply->str,
                      (gssize)exchange->http->reply->len);
    g_string_truncate(exchange->http->reply, 0);
    if (!has_more) {
        begin_reply(exchange, g_checksum_get_string(call->digest));
        clear_call(call);
    }
    return exchange->http->status != HTTP_NOT_MODIFIED;
}

static void on_page(void *context, const result_page *page)
{
    feed_call *call = context;
    exchange_count_search(
        call->exchange, (counted_search){PROTOCOL_FEED, call->database, call->channel.query, false},
        page);
    if (page->problems->len > 0) {
        refuse(call->exchange, page->problems->pdata[0]);
        return;
    }
    exchange_add_state_headers(call->exchange, page);
    exchange_on_end(call->exchange, clear_call, call);
    call->digest = g_checksum_new(G_CHECKSUM_MD5);
    page_reply_write(call->exchange, page, (page_writer){write_more, NULL, call, false});
}

static const database_settings *find_database(exchange *exchange)
{
    const database_settings *database = config_database(exchange->caller.config, exchange->name);
    if (!database)
        http_message_send_text(exchange->http, HTTP_NOT_FOUND,
                               "There is no database or source \"%s\".", exchange->name);
    return database;
}

static void read_number(parameters *given, const char *name, size_t least, size_t *number)
{
    if (!parameters_read_count(given, name, least, number))
        diag_set(&given->problem, DIAG_PARAMETER_VALUE, name, "%s must be a number from %zu", name,
                 least);
}

static const database_settings *leave_out_sources(feed_call *call, parameters *given)
{
    GPtrArray *left = narrowing_sources(given, call->database);
    if (left && left->len == 0)
        diag_set(&given->problem, DIAG_PARAMETER_VALUE, WITHOUT_KEY, "no source is left to search");
    return left ? exchange_part_of_database(call->exchange, call->database, left) : call->database;
}

static rss_channel channel_of(const feed_call *call, const parameters *given)
{
    const exchange *exchange = call->exchange;
    const database_settings *database = call->database;
    const char *query = parameters_get(given, "query");
    g_autoptr(GString) url = g_string_new(exchange_url(exchange, "feed", database->name));
    form_add_to_address(url, "query", query);
    form_add_to_address(url, WITHOUT_KEY, parameters_get(given, WITHOUT_KEY));
    return (rss_channel){.title = database_title(database),
                         .query = query,
                         .url = arena_strdup(exchange->arena, url->str),
                         .search_url = arena_printf(exchange->arena, "%s?query=%s",
                                                    exchange_database_url(exchange, database),
                                                    form_encode(exchange->arena, query)),
                         .description_url = exchange_url(exchange, "opensearch", database->name),
                         .resolver = exchange_resolver(exchange, database),
                         .sources = database->sources};
}

static void begin_search(feed_call *call, parameters *given)
{
    exchange *exchange = call->exchange;
    search_request asked = {
        .database = leave_out_sources(call, given),
        .start = 1,
        .count = DEFAULT_ITEMS,
        .caller = exchange->caller.name,
        .order = {.keys = {{.field = FILE_BY_DATE, .descending = true}}, .count = 1}};
    const char *text = parameters_get(given, "query");
    read_number(given, "start", 1, &asked.start);
    read_number(given, "count", 0, &asked.count);
    if (!text)
        diag_set(&given->problem, DIAG_PARAMETER_VALUE, "query",
                 "a feed needs a query, as in ?query=title%%3Dhistory");
    g_autoptr(cql_query) query =
        given->problem ? NULL : cql_parse(text, &exchange->caller.config->cql, &given->problem);
    if (!query)
        return;
    call->channel = channel_of(call, given);
    asked.query = query;
    pending_search *search =
        searcher_search(exchange->services->searcher, &asked, on_page, call, &given->problem);
    if (search)
        exchange_wait_for(exchange, search);
}

void feed_serve(exchange *exchange)
{
    const database_settings *database = find_database(exchange);
    if (!database)
        return;
    feed_call *call = arena_memdup(
        exchange->arena, &(feed_call){.exchange = exchange, .database = database}, sizeof *call);
    parameters given = {.arena = exchange->arena};
    http_message_read_form(exchange->http, &given);
    begin_search(call, &given);
    g_autoptr(diag) problem = given.problem;
    if (problem)
        refuse(exchange, problem);
}

static void write_url_template(xml_writer *xml, const char *type, const char *template)
{
    xml_open(xml, "Url");
    xml_attribute(xml, "type", type);
    xml_attribute(xml, "template", template);
    xml_close(xml);
}

void opensearch_serve(exchange *exchange)
{
    const database_settings *database = find_database(exchange);
    if (!database)
        return;
    arena *arena = exchange->arena;
    const char *title = database_title(database);
    g_auto(xml_writer) xml = xml_writer_on(g_string_assign(exchange->http->reply, XML_DECLARATION));
    xml.indent = true;
    xml_open(&xml, "OpenSearchDescription");
    xml_attribute(&xml, "xmlns", OPENSEARCH_NAMESPACE);
    xml_element(
        &xml, "ShortName",
        arena_take(arena, g_utf8_substring(title, 0, MIN(g_utf8_strlen(title, -1), SHORT_NAME))));
    xml_element(&xml, "Description", arena_printf(arena, "Search %s with words or CQL", title));
    write_url_template(&xml, "application/rss+xml",
                       arena_printf(arena,
                                    "%s?query={searchTerms}&start={startIndex?}&count={count?}",
                                    exchange_url(exchange, "feed", database->name)));
    write_url_template(
        &xml, "application/sru+xml",
        arena_printf(arena,
                     "%s?query={searchTerms}&startRecord={startIndex?}&maximumRecords={count?}",
                     exchange_database_url(exchange, database)));
    xml_element(&xml, "InputEncoding", "UTF-8");
    xml_element(&xml, "OutputEncoding", "UTF-8");
    xml_close(&xml);
    http_message_finish(exchange->http, HTTP_OK, OPENSEARCH_TYPE "; charset=utf-8");
}
