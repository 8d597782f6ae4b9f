#include "gateway/resolver/answer.h"

#include "base/text/form.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "gateway/resolver/completion.h"
#include "records/citation/link_template.h"
#include "records/citation/openurl_reader.h"
#include "records/marc/holding_words.h"

#include <string.h>

enum { MOST_RECORDS = 20, MOST_LINKS = 20, MOST_FULL_TEXTS = 30 };

typedef struct {
    const resolver *resolver;
    const linking_settings *settings;
    const translation *language;
    arena *arena;
    citation cited;
    json_t *services;
    json_t *reasons;
} service_list;

bool citation_is_enough(const citation *cited)
{
    static const citation_part identifying[] = {
        CITE_TITLE, CITE_HOST, CITE_SHORT_HOST, CITE_ISBN,    CITE_ISSN,
        CITE_EISSN, CITE_DOI,  CITE_PMID,       CITE_BIBCODE, CITE_OAI,
        CITE_URN,   CITE_OCLC, CITE_LCCN,       CITE_RECORD,  CITE_ADDRESS};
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

static bool is_full_text(const json_t *service)
{
    return g_strcmp0(json_string_value(json_object_get(service, "type")), "fulltext") == 0;
}

static void set_text(json_t *object, const char *key, const char *text)
{
    if (object && text && *text)
        json_object_set_new(object, key, json_string(text));
}

static void add_reason(service_list *self, const char *reason)
{
    json_array_append_new(self->reasons, json_string(reason));
}

static const char *url_host(arena *arena, const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    return arena_strdup(arena, host ? text_skip_prefix(host, "www.") : NULL);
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

static const char *why_not_covered(const service_list *self, const held_title *held,
                                   coverage_result result)
{
    arena *arena = self->arena;
    const translation *language = self->language;
    const char *provider = provider_of(arena, held);
    const char *extent = coverage_describe(arena, language, &held->coverage);
    switch (result) {
    case BEFORE_COVERAGE:
        /* Translators: a provider, a journal, and its coverage, such as "from 1997 to 2003". "This"
         * is the article that the reader wants. */
        return translate_format(arena, language, "%s has %s %s, but this is earlier.", provider,
                                held->title, extent);
    case AFTER_COVERAGE:
        return translate_format(arena, language, "%s has %s %s, but this is later.", provider,
                                held->title, extent);
    case BEFORE_MOVING_WALL:
        return translate_format(arena, language, "%s has %s %s, but this is too old.", provider,
                                held->title, extent);
    case EMBARGOED:
        return translate_format(arena, language, "%s has %s %s, but this is still under embargo.",
                                provider, held->title, extent);
    default:
        return translate_format(arena, language, "%s has %s, but its list gives no address.",
                                provider, held->title);
    }
}

static const char *note_on_held_text(const held_title *held, bool is_in_doubt, bool is_direct)
{
    if (is_in_doubt)
        return N_("It has the title, and may be another work.");
    if (held->is_selection)
        return N_("It has only selected articles.");
    return is_direct ? NULL : N_("The link leads to the journal or book.");
}

static void add_held_text(service_list *self, const held_title *held, bool is_in_doubt)
{
    coverage_result result =
        self->cited.genre == GENRE_JOURNAL || held->is_book
            ? COVERED
            : coverage_check(&held->coverage, &self->cited, self->resolver->today);
    bool is_direct;
    const char *url = full_text_address(self, held, &is_direct);
    if (result != COVERED || !url) {
        add_reason(self, why_not_covered(self, held, result));
        return;
    }
    /* A title list may repeat a journal, and an equal service is then listed once. */
    json_t *service = json_pack("{s:s, s:s, s:s, s:b}", "type", "fulltext", "label",
                                provider_of(self->arena, held), "url", url, "held", true);
    set_text(service, "coverage", coverage_describe(self->arena, self->language, &held->coverage));
    if (is_in_doubt)
        json_object_set_new(service, "in_doubt", json_true());
    const char *note = note_on_held_text(held, is_in_doubt, is_direct);
    set_text(service, "note", note ? translate(self->language, note) : NULL);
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
    bool are_in_doubt = held_titles_are_in_doubt(titles, &self->cited);
    for (guint i = 0; i < titles->len && json_array_size(self->services) < MOST_FULL_TEXTS; i++)
        add_held_text(self, titles->pdata[i], are_in_doubt);
    const char *const *parts = self->cited.parts;
    bool names_journal_or_book = parts[citation_is_part(&self->cited) ? CITE_HOST : CITE_TITLE] ||
                                 parts[CITE_SHORT_HOST] || parts[CITE_ISSN] || parts[CITE_EISSN] ||
                                 parts[CITE_ISBN];
    if (titles->len == 0)
        add_reason(self,
                   translate(self->language,
                             names_journal_or_book
                                 ? N_("This title is not among the library's electronic holdings.")
                                 : N_("The link does not say which journal or book this is in.")));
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
    GString *url = g_string_append(g_string_new(self->resolver->base_url), "/record");
    form_add_to_address(url, "query", record->query);
    form_add_to_address(url, "db", record->database);
    form_add_to_address(url, "source", record->source->name);
    form_add_to_address(url, "id", record->id);
    form_add_to_address(url, "at", arena_printf(arena, "%zu", record->position));
    return arena_take(arena, g_string_free(url, false));
}

static void add_online_copies(service_list *self, const matching_record *record)
{
    size_t count = 0;
    for (const record_link *link = record->links; link->url && count < MOST_LINKS; link++) {
        if (!link->is_full_text)
            continue;
        const char *host = url_host(self->arena, link->url);
        /* Translators: %s is a web site, such as example.org. */
        const char *label = translate_format(self->arena, self->language, "Online copy at %s",
                                             host ? host : link->url);
        json_t *service = add_service(self, "fulltext", label, link->url);
        set_text(service, "source", record->source->name);
        set_text(service, "note", link->note);
        count++;
    }
}

/* The record's links to anything but the full text. */
static json_t *other_links(arena *arena, const matching_record *record)
{
    json_t *all = json_array();
    for (const record_link *link = record->links; link->url; link++)
        if (!link->is_full_text && json_array_size(all) < MOST_LINKS)
            json_array_append_new(all, json_pack("{s:s, s:s?, s:s?}", "url", link->url, "host",
                                                 url_host(arena, link->url), "note", link->note));
    return all;
}

/* Returns NULL for a record of the item itself. */
static const char *note_on_record(const matching_record *record)
{
    if (record->is_item)
        return NULL;
    if (record->match.kind == MATCHES_HOST)
        return N_("This is the journal or book that holds it.");
    if (record->match.title == FIT_NONE)
        return N_("It has the ISBN, but another title.");
    return record->match.title == FIT_WHOLE
               ? N_("It has the title, and may be another work.")
               : N_("It has a similar title, and may be another work.");
}

static void add_catalogue_record(service_list *self, const matching_record *record)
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
    const char *note = note_on_record(record);
    set_text(service, "note", note ? translate(self->language, note) : NULL);
    if (service && record->is_item)
        json_object_set_new(service, "links", other_links(self->arena, record));
    if (service && record->holdings)
        json_object_set_new(service, "holdings",
                            holdings_for_readers(record->holdings, self->language));
}

static void add_records(service_list *self, const lookup_results *found)
{
    const matching_record *records = (const matching_record *)found->records->data;
    guint count = MIN(found->records->len, MOST_RECORDS);
    for (guint i = 0; i < count; i++)
        if (records[i].is_item)
            add_online_copies(self, &records[i]);
    for (guint i = 0; i < count; i++)
        add_catalogue_record(self, &records[i]);
    for (guint i = 0; i < found->failed_sources->len; i++)
        add_reason(self, translate_format(self->arena, self->language,
                                          "%s did not answer, and may have a copy.",
                                          source_title(found->failed_sources->pdata[i])));
}

/* It is the first full text if the original has gone, and otherwise the last. */
static void add_kept_copy(service_list *self, const kept_offer *kept)
{
    if (kept->has_failed)
        add_reason(
            self, translate(self->language, "The archive could not be read, and may have a copy."));
    if (!kept->copy)
        return;
    gint64 date = kept->copy->capture.date;
    json_t *service =
        json_pack("{s:s, s:s, s:s, s:s}", "type", "fulltext", "label",
                  /* Translators: %s is a date, such as 2026-12-31. */
                  translate_format(self->arena, self->language, "Kept copy of %s",
                                   timestamp_write(self->arena, date, true)),
                  "url", kept_copy_link(self->arena, self->resolver->base_url, kept->copy, ""),
                  "kept", timestamp_write(self->arena, date, false));
    if (kept->has_original_gone)
        set_text(service, "note", translate(self->language, "The original is no longer online."));
    size_t place = 0;
    while (!kept->has_original_gone && is_full_text(json_array_get(self->services, place)))
        place++;
    json_array_insert_new(self->services, place, service);
}

const char *resolver_onward_url(arena *arena, const resolver *resolver, const citation *cited)
{
    if (!resolver->chosen)
        return NULL;
    const char *link = openurl_for(arena, cited, resolver->chosen->resolver);
    const char *query = strchr(link, '?') + 1;
    g_autoptr(GArray) read = openurl_read(arena, query, strlen(query), 2);
    return citation_is_enough(&g_array_index(read, citation, 0))
               ? arena_printf(arena, "%s" SENT_ON, link)
               : NULL;
}

static void add_other_services(service_list *self)
{
    const linking_settings *settings = self->settings;
    arena *arena = self->arena;
    const char *const links[][2] = {{N_("The publisher's page (DOI)"), settings->doi},
                                    {"PubMed", settings->pubmed},
                                    {"Astrophysics Data System", settings->ads},
                                    {N_("National library (URN:NBN)"), settings->urn}};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        add_service(self, "identifier", translate(self->language, links[i][0]),
                    link_template_fill(arena, links[i][1], &self->cited, (link_values){0}));
    if (self->resolver->chosen)
        add_service(
            self, "resolver",
            /* Translators: %s is the reader's own library. */
            translate_format(arena, self->language, "Find it at %s", self->resolver->chosen->title),
            resolver_onward_url(arena, self->resolver, &self->cited));
    add_service(self, "request", translate(self->language, "Ask the library for it"),
                settings->request ? link_template_fill_all(arena, settings->request, &self->cited)
                                  : arena_printf(arena, "%s/request?%s", self->resolver->base_url,
                                                 openurl_context(arena, &self->cited)));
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
                        const lookup_results *found, const kept_offer *kept)
{
    g_autoptr(arena) scratch = arena_new();
    const translation *language = resolver->language;
    completed_citation whole = citation_complete(scratch, cited, resolver->knowledge_base, found);
    service_list self = {.resolver = resolver,
                         .settings = &resolver->config->linking,
                         .language = language,
                         .arena = scratch,
                         .cited = whole.cited,
                         .services = json_array(),
                         .reasons = json_array()};
    if (citation_is_enough(cited)) {
        add_held_texts(&self);
        if (found)
            add_records(&self, found);
        if (kept)
            add_kept_copy(&self, kept);
        add_other_services(&self);
    } else {
        add_reason(&self,
                   translate(language,
                             "The link has too little in it: it needs a title or an identifier."));
    }
    if (has_unreadable_text(cited))
        add_reason(&self, translate(language, "The link has characters that could not be read; its "
                                              "ctx_enc may name the wrong charset."));
    /* The reasons explain why there is no full text, and are dropped if there is. */
    if (is_full_text(json_array_get(self.services, 0)))
        json_array_clear(self.reasons);
    return json_pack("{s:o, s:s*, s:o, s:o}", "citation", citation_as_json(&self.cited),
                     "abbreviation", whole.abbreviation, "services", self.services, "reasons",
                     self.reasons);
}

const char *resolver_only_full_text_url(const json_t *answer)
{
    const char *sole = NULL;
    size_t i;
    const json_t *each;
    json_array_foreach (json_object_get(answer, "services"), i, each) {
        const char *url =
            json_object_get(each, "held") ? json_string_value(json_object_get(each, "url")) : NULL;
        if (json_object_get(each, "in_doubt") || (url && sole && !g_str_equal(url, sole)))
            return NULL;
        sole = url ? url : sole;
    }
    return json_object_get(answer, "abbreviation") ? NULL : sole;
}
