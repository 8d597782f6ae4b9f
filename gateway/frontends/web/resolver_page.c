/* /openurl, as a page or as JSON; and the slip for asking the library. */
#include "gateway/frontends/web/pages.h"
#include "gateway/frontends/web/resolver_choice.h"
#include "gateway/frontends/web/site.h"
#include "gateway/resolver/services.h"
#include "records/citation/openurl_reader.h"

#include <string.h>

enum { MOST_CITATIONS = 25, LONGEST_OPENURL = 64 * 1024 };

typedef struct {
    exchange *exchange;
    resolver resolver;
    GArray *citations;
    finder *finders[MOST_CITATIONS];
    bool wants_json;
} resolution;

static void clear_resolution(void *context)
{
    resolution *self = context;
    for (size_t i = 0; i < MOST_CITATIONS; i++)
        g_clear_pointer(&self->finders[i], finder_free);
    g_array_unref(self->citations);
}

static const citation *citation_at(const resolution *self, guint i)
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

static void reply(resolution *self)
{
    exchange *exchange = self->exchange;
    json_t *answers = json_array();
    for (guint i = 0; i < self->citations->len; i++) {
        json_t *answer = resolver_answer(&self->resolver, citation_at(self, i),
                                         finder_findings(self->finders[i]));
        if (!self->wants_json)
            group_services(answer);
        json_array_append_new(answers, answer);
    }
    clear_resolution(self);
    site_answer(exchange, "openurl", "Find it", json_pack("{s:o}", "citations", answers));
}

static void on_found(void *context)
{
    resolution *self = context;
    for (guint i = 0; i < self->citations->len; i++)
        if (finder_is_busy(self->finders[i]))
            return;
    reply(self);
}

static bool has_key(const exchange *exchange, const char *expression)
{
    return g_regex_match_simple(expression, exchange->http->query, G_REGEX_RAW, 0) ||
           g_regex_match_simple(expression, exchange->http->body->str, G_REGEX_RAW, 0);
}

/* 0.1 has no key for some identifiers. */
static bool survives(arena *arena, const char *link)
{
    const char *query = strchr(link, '?') + 1;
    g_autoptr(GArray) read = openurl_read(arena, query, strlen(query), 2);
    return citation_is_enough(&g_array_index(read, citation, 0));
}

/* Where the reader is to be sent without a page; or NULL. */
static const char *find_shortcut(const resolution *self)
{
    exchange *exchange = self->exchange;
    const citation *cited = citation_at(self, 0);
    const named_resolver *chosen = resolver_choice_of(exchange);
    if (self->wants_json || self->citations->len > 1 || !citation_is_enough(cited) ||
        has_key(exchange, "(^|&)menu="))
        return NULL;
    /* With that, it stays at whichever resolver it reaches, even if that is this one. */
    const char *onward = chosen && !has_key(exchange, "&srugate\\.sent=1")
                             ? openurl_for(exchange->arena, cited, chosen->resolver)
                             : NULL;
    if (onward && survives(exchange->arena, onward))
        return arena_printf(exchange->arena, "%s&srugate.sent=1", onward);
    json_auto_t *answer = self->resolver.config->linking.is_direct
                              ? resolver_answer(&self->resolver, cited, NULL)
                              : NULL;
    return answer ? arena_strdup(exchange->arena, resolver_sole_text(answer)) : NULL;
}

static gint32 today(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    return (g_date_time_get_year(now) * 100 + g_date_time_get_month(now)) * 100 +
           g_date_time_get_day_of_month(now);
}

/* NULL if it has been refused. */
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
    resolution *self = arena_array(exchange->arena, resolution, 1);
    *self = (resolution){.exchange = exchange,
                         .resolver = {exchange->caller.config, exchange->services->site->knowledge,
                                      exchange->http->base_url, today()},
                         .citations = citations,
                         .wants_json = site_is_asked_for_json(exchange)};
    const char *shortcut = find_shortcut(self);
    if (shortcut) {
        clear_resolution(self);
        site_redirect(exchange, HTTP_FOUND, shortcut);
        return;
    }
    for (guint i = 0; i < citations->len; i++)
        self->finders[i] =
            finder_start(exchange->services->searcher, exchange->caller.config,
                         citation_at(self, i), exchange->caller.name, on_found, self);
    http_message_wait(exchange->http, clear_resolution, self);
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
