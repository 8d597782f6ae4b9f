/* /openurl, as a page or as JSON; and /request, the form for asking the library for a document. */
#include "gateway/frontends/web/pages.h"
#include "gateway/frontends/web/resolver_choice.h"
#include "gateway/frontends/web/site.h"
#include "gateway/resolver/answer.h"
#include "records/citation/openurl_reader.h"

#include <string.h>

enum { MOST_CITATIONS = 25, LONGEST_OPENURL = 64 * 1024 };

typedef struct {
    exchange *exchange;
    resolver resolver;
    GArray *citations;
    record_lookup *lookups[MOST_CITATIONS];
    bool wants_json;
} resolver_call;

static void clear_call(void *context)
{
    resolver_call *self = context;
    for (size_t i = 0; i < MOST_CITATIONS; i++)
        g_clear_pointer(&self->lookups[i], record_lookup_free);
    g_array_unref(self->citations);
}

static const citation *citation_at(const resolver_call *self, guint i)
{
    return &g_array_index(self->citations, citation, i);
}

/* The page has a heading for each type of service. */
static void group_services(json_t *answer)
{
    size_t i;
    json_t *each;
    json_array_foreach (json_object_get(answer, "services"), i, each) {
        const char *type = json_string_value(json_object_get(each, "type"));
        if (!json_object_get(answer, type))
            json_object_set_new(answer, type, json_array());
        json_array_append(json_object_get(answer, type), each);
    }
}

static void write_reply(resolver_call *self)
{
    exchange *exchange = self->exchange;
    json_t *answers = json_array();
    for (guint i = 0; i < self->citations->len; i++) {
        json_t *answer = resolver_answer(&self->resolver, citation_at(self, i),
                                         record_lookup_results(self->lookups[i]));
        if (!self->wants_json)
            group_services(answer);
        json_array_append_new(answers, answer);
    }
    clear_call(self);
    site_answer(exchange, "openurl", "Find it", json_pack("{s:o}", "citations", answers));
}

static void on_found(void *context)
{
    resolver_call *self = context;
    for (guint i = 0; i < self->citations->len; i++)
        if (record_lookup_is_busy(self->lookups[i]))
            return;
    write_reply(self);
}

static bool request_matches(const exchange *exchange, const char *expression)
{
    return g_regex_match_simple(expression, exchange->http->query, G_REGEX_RAW, 0) ||
           g_regex_match_simple(expression, exchange->http->body->str, G_REGEX_RAW, 0);
}

/* Whether the citation can still be resolved from the link. OpenURL 0.1 has no key for some
 * identifiers, so a link in that version may have lost too much. */
static bool is_link_enough(arena *arena, const char *link)
{
    const char *query = strchr(link, '?') + 1;
    g_autoptr(GArray) read = openurl_read(arena, query, strlen(query), 2);
    return citation_is_enough(&g_array_index(read, citation, 0));
}

/* Where the reader is to be sent without a page; or NULL. */
static const char *find_redirect(const resolver_call *self)
{
    exchange *exchange = self->exchange;
    const citation *cited = citation_at(self, 0);
    const named_resolver *chosen = resolver_choice_of(exchange);
    if (self->wants_json || self->citations->len > 1 || !citation_is_enough(cited) ||
        request_matches(exchange, "(^|&)menu="))
        return NULL;
    /* A link that has been sent on carries srugate.sent=1, and is not sent on again. Otherwise it
     * would go round for ever if the reader's resolver is this one. */
    const char *onward = chosen && !request_matches(exchange, "&srugate\\.sent=1")
                             ? openurl_for(exchange->arena, cited, chosen->resolver)
                             : NULL;
    if (onward && is_link_enough(exchange->arena, onward))
        return arena_printf(exchange->arena, "%s&srugate.sent=1", onward);
    json_auto_t *answer = self->resolver.config->linking.is_direct
                              ? resolver_answer(&self->resolver, cited, NULL)
                              : NULL;
    return answer ? arena_strdup(exchange->arena, resolver_only_full_text_url(answer)) : NULL;
}

static gint32 today(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    return (g_date_time_get_year(now) * 100 + g_date_time_get_month(now)) * 100 +
           g_date_time_get_day_of_month(now);
}

/* Returns NULL if the link is too long, and has been refused. */
static GArray *read_citations(exchange *exchange)
{
    const char *body = exchange->http->body->str;
    const char *text = arena_printf(exchange->arena, "%s%s%s", exchange->http->query,
                                    *exchange->http->query && *body ? "&" : "", body);
    GArray *citations = strlen(text) <= LONGEST_OPENURL
                            ? openurl_read(exchange->arena, text, strlen(text), MOST_CITATIONS + 1)
                            : NULL;
    if (citations && citations->len <= MOST_CITATIONS)
        return citations;
    g_clear_pointer(&citations, g_array_unref);
    http_message_send_text(exchange->http, HTTP_TOO_LARGE,
                           "An OpenURL may have %d descriptions, and %d bytes.", MOST_CITATIONS,
                           LONGEST_OPENURL);
    return NULL;
}

void openurl_serve(exchange *exchange)
{
    GArray *citations = read_citations(exchange);
    if (!citations)
        return;
    resolver_call *self = arena_array(exchange->arena, resolver_call, 1);
    *self = (resolver_call){.exchange = exchange,
                            .resolver = {exchange->caller.config,
                                         exchange->services->site->knowledge_base,
                                         exchange->http->base_url, today()},
                            .citations = citations,
                            .wants_json = site_is_asked_for_json(exchange)};
    const char *redirect = find_redirect(self);
    if (redirect) {
        clear_call(self);
        site_redirect(exchange, HTTP_FOUND, redirect);
        return;
    }
    for (guint i = 0; i < citations->len; i++)
        self->lookups[i] =
            record_lookup_start(exchange->services->searcher, exchange->caller.config,
                                citation_at(self, i), exchange->caller.name, on_found, self);
    http_message_wait(exchange->http, clear_call, self);
    on_found(self);
}

void request_page_serve(exchange *exchange)
{
    g_autoptr(GArray) citations = read_citations(exchange);
    if (citations)
        site_reply(exchange, HTTP_OK, "request",
                   json_pack("{s:s, s:o}", "heading", "Request for a document", "citation",
                             citation_as_json(&g_array_index(citations, citation, 0))));
}
