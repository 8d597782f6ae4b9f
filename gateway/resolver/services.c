#include "gateway/resolver/services.h"

#include "base/text/text.h"
#include "records/citation/link_template.h"
#include "records/marc/holding.h"

#include <string.h>

enum { MOST_COPIES = 20, MOST_TEXTS = 30 };

typedef struct {
    const resolver *resolver;
    const linking_settings *settings;
    arena *arena;
    citation cited;
    json_t *services;
    json_t *reasons;
} offer;

bool citation_is_enough(const citation *cited)
{
    static const citation_part telling[] = {
        CITE_TITLE, CITE_HOST,    CITE_SHORT_HOST, CITE_ISBN, CITE_ISSN, CITE_EISSN, CITE_DOI,
        CITE_PMID,  CITE_BIBCODE, CITE_OAI,        CITE_URN,  CITE_OCLC, CITE_LCCN};
    for (size_t i = 0; i < G_N_ELEMENTS(telling); i++)
        if (cited->parts[telling[i]])
            return true;
    return false;
}

/* NULL if there is no address, or a service of that type has it already. */
static json_t *add(offer *self, const char *type, const char *label, const char *url)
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

/* A namesake passes for the item only if it has no rival, and the link had nothing more to go by.
 */
static bool is_the_item(const citation *cited, const findings *found, const found_copy *copy)
{
    static const citation_part telling[] = {CITE_AUTHOR, CITE_BODY, CITE_ISBN, CITE_ISSN,
                                            CITE_EISSN,  CITE_DOI,  CITE_OCLC, CITE_URN};
    bool is_sure = true;
    for (size_t i = 0; i < G_N_ELEMENTS(telling); i++)
        is_sure &= !cited->parts[telling[i]];
    for (guint i = 0; i < found->copies->len; i++) {
        const found_copy *other = &g_array_index(found->copies, found_copy, i);
        is_sure &= other->likeness != LIKE_NAMESAKE || other->links == copy->links;
    }
    return copy->likeness > LIKE_NAMESAKE || (copy->likeness == LIKE_NAMESAKE && is_sure);
}

/* What the likest record says, unless one that is as like says otherwise. */
static const char *agreed_part(const findings *found, citation_part part)
{
    const found_copy *best = (const found_copy *)found->copies->data;
    for (const found_copy *rival = best + 1; rival < best + found->copies->len; rival++)
        if (rival->likeness == best->likeness && rival->details == best->details &&
            rival->links != best->links && rival->cited.parts[part] &&
            g_strcmp0(rival->cited.parts[part], best->cited.parts[part]) != 0)
            return NULL;
    return best->cited.parts[part];
}

static void complete(citation *cited, const findings *found)
{
    const found_copy *best = (const found_copy *)found->copies->data;
    if (found->copies->len > 0 && is_the_item(cited, found, best)) {
        bool is_bare = !cited->parts[CITE_TITLE] && !cited->parts[CITE_HOST];
        bool has_author = cited->parts[CITE_AUTHOR];
        if (cited->genre == GENRE_OTHER || (is_bare && best->likeness == LIKE_NUMBER))
            cited->genre = best->cited.genre;
        for (citation_part part = 0; part < CITE_COUNT; part++) {
            bool is_name = part == CITE_LAST_NAME || part == CITE_FIRST_NAME;
            if (!cited->parts[part] && !(is_name && has_author) &&
                !(part == CITE_DATE && cited->genre == GENRE_JOURNAL))
                cited->parts[part] = agreed_part(found, part);
        }
    }
    for (guint i = 0; i < found->copies->len && !cited->parts[CITE_HOST]; i++)
        if (best[i].likeness == LIKE_HOST)
            cited->parts[CITE_HOST] = best[i].cited.parts[CITE_TITLE];
}

static const char *host_of(arena *arena, const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
    const char *host = uri ? g_uri_get_host(uri) : NULL;
    return arena_strdup(arena, host && text_after(host, "www.") ? text_after(host, "www.") : host);
}

static const char *provider_of(arena *arena, const held_title *row)
{
    const char *known = row->file->title ? row->file->title : host_of(arena, row->url);
    g_autofree char *name = g_path_get_basename(row->file->path);
    return known ? known : arena_take(arena, g_utf8_make_valid(name, (gssize)strcspn(name, ".")));
}

static const char *address_of(const offer *self, const held_title *row, bool *is_direct)
{
    link_values own = {.title_id = *row->title_id ? row->title_id : NULL,
                       .title_url = *row->url ? row->url : NULL};
    const char *url = NULL;
    for (const link_templates *each = row->file->articles;
         each && !url && (citation_is_part(&self->cited) || !own.title_url); each = each->next)
        url = link_template_fill(self->arena, each->text, &self->cited, own);
    *is_direct = url || !citation_is_part(&self->cited);
    url = url ? url : own.title_url;
    const char *proxy =
        url && row->file->is_proxied && !row->is_free ? self->settings->proxy : NULL;
    if (proxy && strchr(proxy, '{'))
        return link_template_fill(self->arena, proxy, NULL, (link_values){.url = url});
    return proxy ? arena_printf(self->arena, "%s%s", proxy, url) : url;
}

static void add_held_text(offer *self, const held_title *row)
{
    static const char *const shortfalls[] = {[BEFORE_COVERAGE] = "this is earlier",
                                             [AFTER_COVERAGE] = "this is later",
                                             [BEHIND_WALL] = "this is too old",
                                             [EMBARGOED] = "this is still under embargo"};
    arena *arena = self->arena;
    const char *provider = provider_of(arena, row);
    const char *extent = coverage_describe(arena, &row->coverage);
    coverage_verdict verdict =
        self->cited.genre == GENRE_JOURNAL || row->is_book
            ? COVERED
            : coverage_judge(&row->coverage, &self->cited, self->resolver->today);
    bool is_direct;
    const char *url = address_of(self, row, &is_direct);
    if (verdict != COVERED || !url) {
        json_array_append_new(
            self->reasons,
            json_sprintf("%s has %s%s%s, but %s.", provider, row->title, *extent ? " " : "", extent,
                         verdict != COVERED ? shortfalls[verdict] : "its list gives no address"));
        return;
    }
    /* A journal may have a row for each stretch of its coverage. */
    json_t *service = json_pack("{s:s, s:s, s:s, s:b}", "type", "fulltext", "label", provider,
                                "url", url, "held", true);
    set_text(service, "coverage", extent);
    set_text(service, "note",
             row->is_selection ? "It has only selected articles."
             : is_direct       ? NULL
                               : "The link leads to the journal or book.");
    size_t i;
    const json_t *each;
    json_array_foreach (self->services, i, each)
        if (service && json_equal(each, service))
            g_clear_pointer(&service, json_decref);
    json_array_append_new(self->services, service);
}

static void add_held_texts(offer *self)
{
    g_autoptr(GPtrArray) rows = knowledge_base_find(self->resolver->knowledge, &self->cited);
    for (guint i = 0; i < rows->len && json_array_size(self->services) < MOST_TEXTS; i++)
        add_held_text(self, rows->pdata[i]);
    const char *const *parts = self->cited.parts;
    bool names_whole = parts[citation_is_part(&self->cited) ? CITE_HOST : CITE_TITLE] ||
                       parts[CITE_SHORT_HOST] || parts[CITE_ISSN] || parts[CITE_EISSN] ||
                       parts[CITE_ISBN];
    if (rows->len == 0)
        json_array_append_new(
            self->reasons,
            json_string(names_whole ? "This title is not among the library's electronic holdings."
                                    : "The link does not say which journal or book this is in."));
}

static const char *record_address(const offer *self, const found_copy *copy)
{
    arena *arena = self->arena;
    const char *own = copy->source->record_url
                          ? link_template_fill(arena, copy->source->record_url, &copy->cited,
                                               (link_values){.id = copy->id})
                          : NULL;
    if (own)
        return own;
    GString *url = g_string_new(self->resolver->base_url);
    const char *const pairs[][2] = {{"/record?query=", copy->query},
                                    {"&db=", self->settings->database},
                                    {"&source=", copy->source->name},
                                    {"&id=", copy->id},
                                    {"&at=", arena_printf(arena, "%zu", copy->position)}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (pairs[i][1])
            g_string_append_uri_escaped(g_string_append(url, pairs[i][0]), pairs[i][1], NULL,
                                        false);
    return arena_take(arena, g_string_free(url, false));
}

static void add_copies(offer *self, const citation *asked, const findings *found)
{
    const found_copy *copies = (const found_copy *)found->copies->data;
    guint count = MIN(found->copies->len, MOST_COPIES);
    for (guint i = 0; i < count; i++) {
        const found_copy *copy = &copies[i];
        for (const char **link = copy->links;
             *link && is_the_item(asked, found, copy) && link < copy->links + MOST_COPIES; link++) {
            const char *host = host_of(self->arena, *link);
            const char *label =
                arena_printf(self->arena, "Online copy at %s", host ? host : "another site");
            set_text(add(self, "fulltext", label, *link), "source", copy->source->name);
        }
    }
    for (guint i = 0; i < count; i++) {
        const found_copy *copy = &copies[i];
        json_t *service =
            add(self, "catalogue", source_title(copy->source), record_address(self, copy));
        set_text(service, "source", copy->source->name);
        set_text(service, "id", copy->id);
        set_text(service, "title", copy->cited.parts[CITE_TITLE]);
        set_text(service, "date", copy->cited.parts[CITE_DATE]);
        set_text(service, "creator",
                 copy->cited.parts[copy->cited.parts[CITE_BODY] ? CITE_BODY : CITE_AUTHOR]);
        set_text(service, "publisher", copy->cited.parts[CITE_PUBLISHER]);
        set_text(service, "note",
                 copy->likeness == LIKE_HOST       ? "This is the journal or book that holds it."
                 : is_the_item(asked, found, copy) ? NULL
                                                   : "It has the title, and may be another work.");
        if (service && copy->holdings)
            json_object_set_new(service, "holdings", holdings_as_json(copy->holdings));
    }
    for (guint i = 0; i < found->silent->len; i++)
        json_array_append_new(
            self->reasons, json_sprintf("%s did not answer, and may have a copy.",
                                        ((const source_settings *)found->silent->pdata[i])->name));
}

static void add_others(offer *self)
{
    const linking_settings *settings = self->settings;
    const char *const links[][2] = {{"The publisher's page (DOI)", settings->doi},
                                    {"PubMed", settings->pubmed},
                                    {"Astrophysics Data System", settings->ads},
                                    {"National library (URN:NBN)", settings->urn}};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++)
        add(self, "identifier", links[i][0],
            link_template_fill(self->arena, links[i][1], &self->cited, (link_values){0}));
    add(self, "request", "Ask the library for it",
        settings->request ? link_template_fill_all(self->arena, settings->request, &self->cited)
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

json_t *resolver_answer(const resolver *resolver, const citation *cited, const findings *found)
{
    g_autoptr(arena) scratch = arena_new();
    offer self = {resolver,    &resolver->config->linking, scratch, *cited, json_array(),
                  json_array()};
    bool is_enough = citation_is_enough(cited);
    if (found)
        complete(&self.cited, found);
    if (is_enough)
        add_held_texts(&self);
    if (found)
        add_copies(&self, cited, found);
    if (is_enough)
        add_others(&self);
    else
        json_array_append_new(
            self.reasons,
            json_string("The link has too little in it: it needs a title or an identifier."));
    /* A reason is for the lack of full text. */
    if (g_strcmp0(json_string_value(json_object_get(json_array_get(self.services, 0), "type")),
                  "fulltext") == 0)
        json_array_clear(self.reasons);
    return json_pack("{s:o, s:o, s:o}", "citation", citation_as_json(&self.cited), "services",
                     self.services, "reasons", self.reasons);
}

const char *resolver_sole_text(const json_t *answer)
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
