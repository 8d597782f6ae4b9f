/* /openurl, as a page or as JSON; and /request, the form for asking the library for a document. */
#include "gateway/frontends/web/pages.h"
#include "gateway/frontends/web/resolver_choice.h"
#include "gateway/frontends/web/site.h"
#include "gateway/resolver/answer.h"
#include "gateway/resolver/completion.h"
#include "records/citation/openurl_reader.h"

#include <string.h>

enum { MOST_CITATIONS = 25, LONGEST_OPENURL = 64 * 1024 };

typedef struct resolver_call {
    exchange *exchange;
    resolver resolver;
    GArray *citations;
    record_lookup *lookups[MOST_CITATIONS];
    kept_offer offers[MOST_CITATIONS];
    guint offer_count; /* of the citations for which the archives have been read */
    bool wants_json;
    void (*reply)(struct resolver_call *self); /* is called once the sources have answered */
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

/* Whether the text has given a value of another kind, as a PubMed id in the box for a DOI does. */
static bool is_read_elsewhere(const citation *cited, const char *typed)
{
    const char *doi = cited->parts[CITE_DOI];
    const char *pmid = cited->parts[CITE_PMID];
    return (doi && strstr(typed, doi)) || (pmid && strstr(typed, pmid));
}

/* Gives the answer the values of its form, which keeps what was typed even if it could not be read.
 * The form cannot tell a chapter from an article, or a thesis from a book, so it keeps those
 * genres.
 */
static void add_form(const resolver_call *self, json_t *answer, const citation *cited)
{
    static const char *const keys[] = {"date", "issn", "eissn", "isbn", "doi", "pmid", "oclcnum"};
    parameters given =
        self->citations->len == 1 ? http_message_parameters(self->exchange->http) : (parameters){0};
    json_t *form = json_copy(json_object_get(answer, "citation"));
    json_t *unread = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && parameters_has(&given, "menu"); i++) {
        const char *typed = parameters_get(&given, keys[i]);
        if (!typed || json_object_get(form, keys[i]) || is_read_elsewhere(cited, typed))
            continue;
        json_object_set_new(form, keys[i], site_text(typed));
        json_array_append_new(unread, site_text(typed));
    }
    json_object_set_new(
        form, "keeps_genre",
        json_boolean(cited->genre == GENRE_CHAPTER || cited->genre == GENRE_THESIS));
    json_object_set_new(answer, "form", form);
    json_object_set_new(answer, "unread", unread);
}

/* A link that came by POST is given as an address, for the way back from signing in or from
 * choosing a language. */
static json_t *address_of_link(const exchange *exchange)
{
    const GString *body = exchange->http->body;
    const char *address = site_own_address(exchange);
    return site_text(body->len == 0 ? address
                                    : arena_printf(exchange->arena, "%s%c%s", address,
                                                   strchr(address, '?') ? '&' : '?', body->str));
}

static void reply_with_answers(resolver_call *self)
{
    exchange *exchange = self->exchange;
    json_t *answers = json_array();
    for (guint i = 0; i < self->citations->len; i++) {
        json_t *answer = resolver_answer(&self->resolver, citation_at(self, i),
                                         record_lookup_results(self->lookups[i]), &self->offers[i]);
        if (!self->wants_json) {
            group_services(answer);
            add_form(self, answer, citation_at(self, i));
        }
        json_array_append_new(answers, answer);
    }
    json_t *values = json_pack("{s:o, s:o*}", "citations", answers, "here",
                               self->wants_json ? NULL : address_of_link(exchange));
    clear_call(self);
    site_reply_page_or_json(exchange, "openurl", translate(exchange->language, "Find it"), values);
}

static bool find_next_copy(void *context)
{
    resolver_call *self = context;
    const exchange *exchange = self->exchange;
    guint i = self->offer_count++;
    self->offers[i] =
        kept_offer_find(exchange->caller.config, exchange->kept_sites, citation_at(self, i),
                        record_lookup_results(self->lookups[i]), exchange->arena);
    return self->offer_count < self->citations->len;
}

static void on_copies_found(void *context)
{
    resolver_call *self = context;
    self->exchange->http->task = NULL;
    reply_with_answers(self);
}

static void find_copies_and_reply(resolver_call *self)
{
    exchange *exchange = self->exchange;
    if (exchange->kept_sites)
        exchange_start_task(exchange, TASK_ON_WORKER, find_next_copy, on_copies_found, self);
    else
        reply_with_answers(self);
}

static void reply_with_request(resolver_call *self)
{
    exchange *exchange = self->exchange;
    completed_citation whole =
        citation_complete(exchange->arena, citation_at(self, 0), self->resolver.knowledge_base,
                          self->lookups[0] ? record_lookup_results(self->lookups[0]) : NULL);
    json_t *values =
        json_pack("{s:s, s:o}", "heading", translate(exchange->language, "Request for a document"),
                  "citation", citation_as_json(&whole.cited));
    clear_call(self);
    site_reply(exchange, HTTP_OK, "request", values);
}

static void on_found(void *context)
{
    resolver_call *self = context;
    for (guint i = 0; i < self->citations->len; i++)
        if (self->lookups[i] && record_lookup_is_busy(self->lookups[i]))
            return;
    self->reply(self);
}

static bool request_matches(const exchange *exchange, const char *expression)
{
    return g_regex_match_simple(expression, exchange->http->query, G_REGEX_RAW, 0) ||
           g_regex_match_simple(expression, exchange->http->body->str, G_REGEX_RAW, 0);
}

/* Where the reader is to be sent without a page; or NULL. */
static const char *find_redirect(const resolver_call *self)
{
    exchange *exchange = self->exchange;
    const citation *cited = citation_at(self, 0);
    if (self->wants_json || self->citations->len > 1 || !citation_is_enough(cited) ||
        request_matches(exchange, "(^|&)menu="))
        return NULL;
    const char *onward = resolver_onward_url(exchange->arena, &self->resolver, cited);
    if (onward)
        return onward;
    json_auto_t *answer = self->resolver.config->linking.is_direct
                              ? resolver_answer(&self->resolver, cited, NULL, NULL)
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
    if (site_is_asked_for_json(exchange))
        http_message_send_text(exchange->http, HTTP_TOO_LARGE,
                               "An OpenURL may have %d descriptions, and %d bytes.", MOST_CITATIONS,
                               LONGEST_OPENURL);
    else
        site_reply_message(
            exchange, HTTP_TOO_LARGE, translate(exchange->language, "The link is too long"),
            translate(exchange->language, "The link has too many citations, or too much text. "
                                          "Look for one item at a time."));
    return NULL;
}

/* Returns NULL if the link has been refused. */
static resolver_call *call_new(exchange *exchange, void (*reply)(resolver_call *self))
{
    GArray *citations = read_citations(exchange);
    if (!citations)
        return NULL;
    bool is_sent_on = strstr(exchange->http->query, SENT_ON);
    resolver_call *self = arena_array(exchange->arena, resolver_call, 1);
    *self = (resolver_call){.exchange = exchange,
                            .resolver = {exchange->caller.config,
                                         exchange->services->site->knowledge_base,
                                         exchange->http->base_url, today(), exchange->language,
                                         is_sent_on ? NULL : resolver_choice_of(exchange)},
                            .citations = citations,
                            .wants_json = site_is_asked_for_json(exchange),
                            .reply = reply};
    return self;
}

/* Searches the sources for the first `count` citations, and then replies. */
static void look_up(resolver_call *self, guint count)
{
    exchange *exchange = self->exchange;
    for (guint i = 0; i < count; i++) {
        completed_citation known = citation_complete_journal(exchange->arena, citation_at(self, i),
                                                             self->resolver.knowledge_base);
        self->lookups[i] =
            record_lookup_start(exchange->services->searcher, exchange->caller.config, &known.cited,
                                exchange->caller.name, on_found, self);
    }
    http_message_wait(exchange->http, clear_call, self);
    on_found(self);
}

void openurl_serve(exchange *exchange)
{
    resolver_call *self = call_new(exchange, find_copies_and_reply);
    const char *redirect = self ? find_redirect(self) : NULL;
    if (redirect) {
        clear_call(self);
        site_redirect(exchange, HTTP_FOUND, redirect);
    } else if (self) {
        look_up(self, self->citations->len);
    }
}

/* The resolver's own link to this page is complete, so the sources are searched only for a citation
 * that lacks a title. */
void request_page_serve(exchange *exchange)
{
    resolver_call *self = call_new(exchange, reply_with_request);
    if (!self)
        return;
    const citation *cited = citation_at(self, 0);
    bool has_titles =
        cited->parts[CITE_TITLE] && (!citation_is_part(cited) || cited->parts[CITE_HOST]);
    look_up(self, has_titles ? 0 : 1);
}
