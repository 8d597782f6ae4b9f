#include "backends/store/query.h"

static store_query *translate_for(arena *arena, condition_scope scope, const source_query *asked,
                                  diag **problem)
{
    store_query *self = arena_array(arena, store_query, 1);
    self->kind = scope.of_authorities ? KIND_AUTHORITY : KIND_BIBLIOGRAPHIC;
    if (asked->is_scan)
        self->scan = store_scan_new(arena, asked->query, scope, problem);
    else
        self->condition = condition_of(arena, asked->query, scope, problem);
    if (!self->scan && !self->condition)
        return NULL;
    self->uses_local_indexes = self->scan ? !asked->query->root->index
                                          : condition_needs(self->condition).fields & LOCAL_FIELDS;
    return self;
}

const store_query *store_query_new(arena *arena, const source_settings *settings,
                                   const source_query *asked, diag **problem)
{
    if (settings->is_authority)
        return asked->is_among_books ? arena_array(arena, store_query, 1)
                                     : translate_for(arena, SCOPE_OF_AUTHORITIES, asked, problem);
    g_autoptr(diag) not_books = NULL;
    g_autoptr(diag) not_authorities = NULL;
    store_query *self =
        translate_for(arena, scope_of_books(settings->local_indexes), asked, &not_books);
    if (self)
        self->may_be_of_authorities = !asked->is_among_books;
    else if (!(self = translate_for(arena, SCOPE_OF_AUTHORITIES, asked, &not_authorities)))
        *problem = g_steal_pointer(&not_books);
    return self;
}

char *store_query_show(const store_query *query, const source_settings *settings)
{
    return query->scan        ? store_show_scan(query->scan)
           : query->condition ? store_show_search(settings->url, query->kind, query->condition)
                              : g_strdup("-- authority records are not listed among books");
}

GArray *store_query_search(const store_query *query, store *store, GError **error)
{
    if (!query->condition)
        return g_array_new(false, false, sizeof(gint64));
    g_autoptr(GArray) hits = store_search(store, query->kind, query->condition, error);
    bool has_books = true;
    if (hits && hits->len == 0 && query->may_be_of_authorities &&
        !store_has_kind(store, KIND_BIBLIOGRAPHIC, &has_books, error))
        return NULL;
    if (has_books)
        return g_steal_pointer(&hits);
    g_autoptr(arena) scratch = arena_new();
    return store_search(store, KIND_AUTHORITY, condition_for_authorities(scratch, query->condition),
                        error);
}

static void take_term(void *batch, const char *term, gint64 records)
{
    batch_add_term(batch, term, NULL, records);
}

bool store_query_scan(const store_query *query, store *store, size_t before, size_t after,
                      batch *batch, GError **error)
{
    bool has_books = true;
    if (query->may_be_of_authorities &&
        !store_has_kind(store, KIND_BIBLIOGRAPHIC, &has_books, error))
        return false;
    g_autoptr(arena) scratch = arena_new();
    const store_scan *scan =
        has_books ? query->scan : store_scan_for_authorities(scratch, query->scan);
    return !scan || store_scan_terms(store, scan, before, after, take_term, batch, error);
}
