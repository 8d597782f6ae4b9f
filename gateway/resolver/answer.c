#include "gateway/resolver/answer.h"

#include "base/text/text.h"
#include "records/citation/link_template.h"
#include "records/marc/holding.h"

#include <string.h>

enum { MOST_RECORDS = 20, MOST_LINKS = 20, MOST_FULL_TEXTS = 30 };

typedef struct {
    const resolver *resolver;
    const linking_settings *settings;
    arena *arena;
    citation cited;
    json_t *services;
    json_t *reasons;
} service_list;

bool citation_is_enough(const citation *cited)
{
    static const citation_part identifying[] = {
        CITE_TITLE, CITE_HOST,    CITE_SHORT_HOST, CITE_ISBN, CITE_ISSN, CITE_EISSN, CITE_DOI,
        CITE_PMID,  CITE_BIBCODE, CITE_OAI,        CITE_URN,  CITE_OCLC, CITE_LCCN};
    for (size_t i = 0; i < G_N_ELEMENTS(identifying); i++)
        if (cited->parts[identifying[i]])
            return true;
    return false;
}

/* Returns the new service; or NULL if `url` is NULL, or a service of that type already has it. */
static json_t *add_service(service_list *self, const char *type, const char *label, const char *url)
{
    size_t i;
    const json_t *each;
    json_array_foreach (self->services, i, each)
        if (g_strcmp0(json_string_value(json_object_get(each, "url")), url) == 0 &&
            g_str_equal(json_string_value(json_object_get(each, "type")), type))
            return NULL;
    json_t *service =
        url ? json_pack("{s:s, s:s, s:s}", "type", type, "label", label, "url", url) : NULL;
    json_array_append_new(self->services, service);
    return service;
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (object && text && *text)
        json_object_set_new(object, key, json_string(text));
}

/* Each hit has one array of links, which all its matching records share. */
static bool is_same_hit(const matching_record *one, const matching_record *other)
{
    return one->links == other->links;
}

/* Whether the record can be trusted to be of the cited item. One that matches only a short title,
 * such as "Algebra", is trusted if no other hit does so, and if the link has no author or
 * identifier that the record has failed to confirm. */
static bool is_the_item(const citation *cited, const lookup_results *found,
                        const matching_record *record)
{
    static const citation_part identifying[] = {CITE_AUTHOR, CITE_BODY, CITE_ISBN, CITE_ISSN,
                                                CITE_EISSN,  CITE_DOI,  CITE_OCLC, CITE_URN};
    bool is_sure = true;
    for (size_t i = 0; i < G_N_ELEMENTS(identifying); i++)
        is_sure &= !cited->parts[identifying[i]];
    for (guint i = 0; i < found->records->len; i++) {
        const matching_record *other = &g_array_index(found->records, matching_record, i);
        is_sure &= other->match != MATCHES_TITLE_ONLY || is_same_hit(other, record);
    }
    return record->match > MATCHES_TITLE_ONLY || (record->match == MATCHES_TITLE_ONLY && is_sure);
}

/* Returns that part of the best record; or NULL, if a hit that matches as well differs in it. */
static const char *agreed_part(const lookup_results *found, citation_part part)
{
    const matching_record *best = (const matching_record *)found->records->data;
    for (const matching_record *other = best + 1; other < best + found->records->len; other++)
        if (other->match == best->match && other->score == best->score &&
            !is_same_hit(other, best) && other->cited.parts[part] &&
            g_strcmp0(other->cited.parts[part], best->cited.parts[part]) != 0)
            return NULL;
    return best->cited.parts[part];
}

/* Fills in what the link left out from the records that were found. A link with only a DOI thus
 * gets the ISSN and date that the holdings are checked with. */
static void complete_citation(citation *cited, const lookup_results *found)
{
    const matching_record *best = (const matching_record *)found->records->data;
    if (found->records->len > 0 && is_the_item(cited, found, best)) {
        bool is_bare = !cited->parts[CITE_TITLE] && !cited->parts[CITE_HOST];
        bool has_author = cited->parts[CITE_AUTHOR];
        if (cited->genre == GENRE_OTHER || (is_bare && best->match == MATCHES_IDENTIFIER))
            cited->genre = best->cited.genre;
        for (citation_part part = 0; part < CITE_COUNT; part++) {
            bool is_name = part == CITE_LAST_NAME || part == CITE_FIRST_NAME;
            if (!cited->parts[part] && !(is_name && has_author) &&
                !(part == CITE_DATE && cited->genre == GENRE_JOURNAL))
                cited->parts[part] = agreed_part(found, part);
        }
    }
    for (guint i = 0; i < found->records->len && !cited->parts[CITE_HOST]; i++)
        if (best[i].match == MATCHES_HOST)
            cited->parts[CITE_HOST] = best[i].cited.parts[CITE_TITLE];
}

static const char *url_host(arena *arena, const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    return arena_strdup(arena, host && text_after(host, "www.") ? text_after(host, "www.") : host);
}

static const char *provider_of(arena *arena, const held_title *held)
{
    const char *known = held->file->title ? held->file->title : url_host(arena, held->url);
    g_autofree char *name = g_path_get_basename(held->file->path);
    return known ? known : arena_take(arena, g_utf8_make_valid(name, (gssize)strcspn(name, ".")));
}

/* Returns the address, behind any proxy, or NULL. `*is_direct` is false if it leads only to the
 * journal or book that holds the cited item. */
static const char *full_text_address(const service_list *self, const held_title *held,
                                     bool *is_direct)
{
    link_values own = {.title_id = *held->title_id ? held->title_id : NULL,
                       .title_url = *held->url ? held->url : NULL};
    const char *url = NULL;
    for (const link_templates *each = held->file->articles;
         each && !url && (citation_is_part(&self->cited) || !own.title_url); each = each->next)
        url = link_template_fill(self->arena, each->text, &self->cited, own);
    *is_direct = url || !citation_is_part(&self->cited);
    url = url ? url : own.title_url;
    const char *proxy =
        url && held->file->is_proxied && !held->is_free ? self->settings->proxy : NULL;
    if (proxy && strchr(proxy, '{'))
        return link_template_fill(self->arena, proxy, NULL, (link_values){.url = url});
    return proxy ? arena_printf(self->arena, "%s%s", proxy, url) : url;
}

static void add_held_text(service_list *self, const held_title *held)
{
    static const char *const explanations[] = {[BEFORE_COVERAGE] = "this is earlier",
                                               [AFTER_COVERAGE] = "this is later",
                                               [BEFORE_MOVING_WALL] = "this is too old",
                                               [EMBARGOED] = "this is still under embargo"};
    arena *arena = self->arena;
    const char *provider = provider_of(arena, held);
    const char *extent = coverage_describe(arena, &held->coverage);
    coverage_result result =
        self->cited.genre == GENRE_JOURNAL || held->is_book
            ? COVERED
            : coverage_check(&held->coverage, &self->cited, self->resolver->today);
    bool is_direct;
    const char *url = full_text_address(self, held, &is_direct);
    if (result != COVERED || !url) {
        json_array_append_new(
            self->reasons,
            json_sprintf("%s has %s%s%s, but %s.", provider, held->title, *extent ? " " : "",
                         extent,
                         result != COVERED ? explanations[result] : "its list gives no address"));
        return;
    }
    /* A title list may repeat a journal, and an equal service is then listed once. */
    json_t *service = json_pack("{s:s, s:s, s:s, s:b}", "type", "fulltext", "label", provider,
                                "url", url, "held", true);
    set_text(service, "coverage", extent);
    set_text(service, "note",
             held->is_selection ? "It has only selected articles."
             : is_direct        ? NULL
                                : "The link leads to the journal or book.");
    size_t i;
    const json_t *each;
    json_array_foreach (self->services, i, each)
        if (service && json_equal(each, service))
            g_clear_pointer(&service, json_decref);
    json_array_append_new(self->services, service);
}

static void add_held_texts(service_list *self)
{
    g_autoptr(GPtrArray) titles = knowledge_base_find(self->resolver->knowledge_base, &self->cited);
    for (guint i = 0; i < titles->len && json_array_size(self->services) < MOST_FULL_TEXTS; i++)
        add_held_text(self, titles->pdata[i]);
    const char *const *parts = self->cited.parts;
    bool names_journal_or_book = parts[citation_is_part(&self->cited) ? CITE_HOST : CITE_TITLE] ||
                                 parts[CITE_SHORT_HOST] || parts[CITE_ISSN] || parts[CITE_EISSN] ||
                                 parts[CITE_ISBN];
    if (titles->len == 0)
        json_array_append_new(
            self->reasons,
            json_string(names_journal_or_book
                            ? "This title is not among the library's electronic holdings."
                            : "The link does not say which journal or book this is in."));
}

static const char *record_address(const service_list *self, const matching_record *record)
{
    arena *arena = self->arena;
    const char *own =
        record->source->record_url
            ? link_template_fill(
                  arena, record->source->record_url, &record->cited,
                  (link_values){.id = source_plain_id(arena, record->source, record->id)})
            : NULL;
    if (own)
        return own;
    GString *url = g_string_new(self->resolver->base_url);
    const char *const pairs[][2] = {{"/record?query=", record->query},
                                    {"&db=", self->settings->database},
                                    {"&source=", record->source->name},
                                    {"&id=", record->id},
                                    {"&at=", arena_printf(arena, "%zu", record->position)}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i][1])
            g_string_append_uri_escaped(g_string_append(url, pairs[i][0]), pairs[i][1], NULL,
                                        false);
    return arena_take(arena, g_string_free(url, false));
}

static void add_online_copies(service_list *self, const matching_record *record)
{
    for (size_t i = 0; i < MOST_LINKS && record->links[i]; i++) {
        const char *host = url_host(self->arena, record->links[i]);
        const char *label =
            arena_printf(self->arena, "Online copy at %s", host ? host : "another site");
        set_text(add_service(self, "fulltext", label, record->links[i]), "source",
                 record->source->name);
    }
}

static void add_catalogue_record(service_list *self, const matching_record *record, bool is_trusted)
{
    const char *const *parts = record->cited.parts;
    json_t *service =
        add_service(self, "catalogue", source_title(record->source), record_address(self, record));
    set_text(service, "source", record->source->name);
    set_text(service, "id", record->id);
    set_text(service, "title", parts[CITE_TITLE]);
    set_text(service, "date", parts[CITE_DATE]);
    set_text(service, "creator", parts[parts[CITE_BODY] ? CITE_BODY : CITE_AUTHOR]);
    set_text(service, "publisher", parts[CITE_PUBLISHER]);
    set_text(service, "note",
             record->match == MATCHES_HOST ? "This is the journal or book that holds it."
             : is_trusted                  ? NULL
                                           : "It has the title, and may be another work.");
    if (service && record->holdings)
        json_object_set_new(service, "holdings", holdings_as_json(record->holdings));
}

/* `asked` is the citation as the link gave it, before it was completed. */
static void add_records(service_list *self, const citation *asked, const lookup_results *found)
{
    const matching_record *records = (const matching_record *)found->records->data;
    guint count = MIN(found->records->len, MOST_RECORDS);
    for (guint i = 0; i < count; i++)
        if (is_the_item(asked, found, &records[i]))
            add_online_copies(self, &records[i]);
    for (guint i = 0; i < count; i++)
        add_catalogue_record(self, &records[i], is_the_item(asked, found, &records[i]));
    for (guint i = 0; i < found->failed_sources->len; i++) {
        const source_settings *source = found->failed_sources->pdata[i];
        json_array_append_new(
            self->reasons, json_sprintf("%s did not answer, and may have a copy.", source->name));
    }
}

static void add_identifiers_and_request(service_list *self)
{
    const linking_settings *settings = self->settings;
    const char *const links[][2] = {{"The publisher's page (DOI)", settings->doi},
                                    {"PubMed", settings->pubmed},
                                    {"Astrophysics Data System", settings->ads},
                                    {"National library (URN:NBN)", settings->urn}};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        add_service(self, "identifier", links[i][0],
                    link_template_fill(self->arena, links[i][1], &self->cited, (link_values){0}));
    add_service(self, "request", "Ask the library for it",
                settings->request
                    ? link_template_fill_all(self->arena, settings->request, &self->cited)
                    : arena_printf(self->arena, "%s/request?%s", self->resolver->base_url,
                                   openurl_context(self->arena, &self->cited)));
}

json_t *citation_as_json(const citation *cited)
{
    json_t *values = json_object();
    for (const char *const *key = openurl_keys; *key; key++)
        set_text(values, *key, openurl_value(cited, *key));
    return values;
}

static bool has_unreadable_text(const citation *cited)
{
    for (citation_part part = 0; part < CITE_COUNT; part++)
        if (cited->parts[part] && strstr(cited->parts[part], TEXT_REPLACEMENT))
            return true;
    return false;
}

json_t *resolver_answer(const resolver *resolver, const citation *cited,
                        const lookup_results *found)
{
    g_autoptr(arena) scratch = arena_new();
    service_list self = {resolver,    &resolver->config->linking, scratch, *cited, json_array(),
                         json_array()};
    bool is_enough = citation_is_enough(cited);
    if (found)
        complete_citation(&self.cited, found);
    if (is_enough)
        add_held_texts(&self);
    if (found)
        add_records(&self, cited, found);
    if (is_enough)
        add_identifiers_and_request(&self);
    else
        json_array_append_new(
            self.reasons,
            json_string("The link has too little in it: it needs a title or an identifier."));
    if (has_unreadable_text(cited))
        json_array_append_new(self.reasons,
                              json_string("The link has characters that could not be read; its "
                                          "ctx_enc may name the wrong charset."));
    /* The reasons explain why there is no full text, and are dropped if there is. */
    if (g_strcmp0(json_string_value(json_object_get(json_array_get(self.services, 0), "type")),
                  "fulltext") == 0)
        json_array_clear(self.reasons);
    return json_pack("{s:o, s:o, s:o}", "citation", citation_as_json(&self.cited), "services",
                     self.services, "reasons", self.reasons);
}

const char *resolver_only_full_text_url(const json_t *answer)
{
    const char *sole = NULL;
    size_t i;
    const json_t *each;
    json_array_foreach (json_object_get(answer, "services"), i, each) {
        const char *url =
            json_object_get(each, "held") ? json_string_value(json_object_get(each, "url")) : NULL;
        if (url && sole && !g_str_equal(url, sole))
            return NULL;
        sole = url ? url : sole;
    }
    return sole;
}
