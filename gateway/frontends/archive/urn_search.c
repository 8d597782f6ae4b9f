#include "gateway/frontends/archive/urn_search.h"

#include "cql/to_cql.h"

enum { HITS_PER_STORE = 5 };

typedef struct {
    exchange *exchange;
    const char *urn;
    guint next_source;
    bool has_failed;
    urn_found_fn *done;
    void *context;
} urn_search;

static const web_original *read_if_named(const urn_search *self, const hit *hit)
{
    g_autoptr(record) found = hit_record(hit);
    web_original original = web_original_of(record_dc(found));
    while (*original.urns && g_ascii_strcasecmp(*original.urns, self->urn) != 0)
        original.urns++;
    if (!*original.urns)
        return NULL;
    arena *arena = self->exchange->arena;
    web_original *copy = arena_array(arena, web_original, 1);
    *copy = (web_original){.addresses = arena_strdupv(arena, original.addresses),
                           .md5 = arena_strdup(arena, original.md5),
                           .sha256 = arena_strdup(arena, original.sha256)};
    return copy;
}

static void search_next_store(urn_search *self);

static void on_hits(void *context, const result_page *page)
{
    urn_search *self = context;
    http_message_wait(self->exchange->http, NULL, NULL);
    self->has_failed |= !result_page_is_complete(page);
    const web_original *original = NULL;
    for (guint i = 0; i < page->hits->len && !original; i++)
        original = page->hits->pdata[i] ? read_if_named(self, page->hits->pdata[i]) : NULL;
    if (original)
        self->done(self->context, original, false);
    else
        search_next_store(self);
}

static pending_search *search_store(urn_search *self, const source_settings *source)
{
    const exchange *exchange = self->exchange;
    const config *view = exchange->caller.config;
    g_autoptr(diag) problem = NULL;
    g_autoptr(cql_query) query =
        cql_parse(cql_clause(exchange->arena, "dc.identifier", self->urn), &view->cql, &problem);
    search_request asked = {.database = config_database(view, source->name),
                            .query = query,
                            .start = 1,
                            .count = HITS_PER_STORE,
                            .caller = exchange->caller.name};
    return query && asked.database
               ? searcher_search(exchange->services->searcher, &asked, on_hits, self, &problem)
               : NULL;
}

static void search_next_store(urn_search *self)
{
    const GPtrArray *sources = self->exchange->caller.config->everything.sources;
    while (self->next_source < sources->len) {
        const source_settings *source = sources->pdata[self->next_source++];
        pending_search *search = source_is_store(source) ? search_store(self, source) : NULL;
        if (search) {
            exchange_wait_for(self->exchange, search);
            return;
        }
    }
    self->done(self->context, NULL, self->has_failed);
}

void urn_search_begin(exchange *exchange, const char *urn, urn_found_fn *done, void *context)
{
    urn_search *self = arena_array(exchange->arena, urn_search, 1);
    *self = (urn_search){exchange, urn, .done = done, .context = context};
    search_next_store(self);
}
