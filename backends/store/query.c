#include "backends/store/query.h"

#include "base/error.h"
#include "cql/sought_words.h"

/* Without an `index`, it only checks that there is such a heading. */
typedef struct {
    const thesaurus *thesaurus;
    subject_index *index;
    GHashTable *records; /* It has those of each heading that the query names. */
} heading_finder;

static void heading_finder_clear(heading_finder *self)
{
    g_clear_pointer(&self->index, subject_index_unref);
    g_clear_pointer(&self->records, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(heading_finder, heading_finder_clear)

static bool find_heading(void *context, const char *name, GArray **records)
{
    const heading_finder *self = context;
    heading_number heading = thesaurus_named(self->thesaurus, name);
    void *key = GUINT_TO_POINTER(heading);
    if (self->index && !g_hash_table_contains(self->records, key))
        g_hash_table_insert(self->records, key, subject_index_records(self->index, heading));
    *records = self->index ? g_hash_table_lookup(self->records, key) : NULL;
    return heading != THESAURUS_TOP;
}

static store_query *translate_for(arena *arena, condition_scope scope, const source_query *asked,
                                  diag **problem)
{
    store_query *self = arena_array(arena, store_query, 1);
    self->kind = scope.of_authorities ? KIND_AUTHORITY : KIND_BIBLIOGRAPHIC;
    self->scope = scope;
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
    condition_scope scope = scope_of_books(settings->local_indexes);
    scope.find_heading = settings->thesaurus ? find_heading : NULL;
    scope.heading_context = arena_memdup(arena, &(heading_finder){.thesaurus = settings->thesaurus},
                                         sizeof(heading_finder));
    store_query *self = translate_for(arena, scope, asked, &not_books);
    if (self) {
        self->thesaurus = settings->thesaurus;
        self->may_be_of_authorities = !asked->is_among_books;
        self->holdings = settings->holdings;
    } else if (!(self = translate_for(arena, SCOPE_OF_AUTHORITIES, asked, &not_authorities))) {
        *problem = g_steal_pointer(&not_books);
    }
    return self;
}

char *store_query_show(const store_query *query, const source_settings *settings)
{
    return query->scan        ? store_show_scan(query->scan)
           : query->condition ? store_show_search(settings->url, query->kind, query->condition)
                              : g_strdup("-- authority records are not listed among books");
}

void store_findings_clear(store_findings *found)
{
    g_clear_pointer(&found->hits, g_array_unref);
    g_clear_pointer(&found->by_metadata, g_array_unref);
    g_clear_pointer(&found->forms, word_forms_free);
}

/* The forms of the words depend on the store, so the query is translated again with them. */
static const condition *with_forms(arena *arena, condition_scope scope, const cql_query *asked,
                                   store *store, word_forms *forms, GError **error)
{
    word_forms_inflect(forms, false);
    if (!store_add_forms(store, forms, error))
        return NULL;
    scope.forms = forms;
    g_autoptr(diag) problem = NULL;
    const condition *test = condition_of(arena, asked, scope, &problem);
    if (!test)
        g_set_error_literal(error, SRUGATE_ERROR, ERROR_TOO_COSTLY, problem->reason);
    return test;
}

static bool search_metadata(const store_query *query, const condition *test, store *store,
                            store_findings *found, GError **error)
{
    bool has_texts;
    if (!store_searches_texts(store, test, &has_texts, error))
        return false;
    found->by_metadata =
        has_texts ? store_search_metadata(store, test, query->holdings, error) : NULL;
    return !has_texts || found->by_metadata;
}

bool store_query_search(const store_query *query, const cql_query *asked, store *store,
                        subject_cache *subjects, store_findings *found, GError **error)
{
    *found = (store_findings){.kind = query->kind, .forms = words_to_inflect(asked)};
    if (!query->condition) {
        found->hits = g_array_new(false, false, sizeof(gint64));
        return true;
    }
    g_autoptr(arena) scratch = arena_new();
    g_auto(heading_finder) headings = {.thesaurus = query->thesaurus};
    condition_scope scope = query->scope;
    if (scope.find_heading && cql_asks_heading(asked->root)) {
        headings.records = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        headings.index = subject_cache_read(subjects, store, error);
        if (!headings.index)
            return false;
        scope.heading_context = &headings;
    }
    const condition *test = with_forms(scratch, scope, asked, store, found->forms, error);
    found->hits = test ? store_search(store, query->kind, test, query->holdings, error) : NULL;
    bool has_books = true;
    if (found->hits && found->hits->len == 0 && query->may_be_of_authorities &&
        !store_has_kind(store, KIND_BIBLIOGRAPHIC, &has_books, error))
        return false;
    if (has_books)
        return found->hits && search_metadata(query, test, store, found, error);
    g_array_unref(found->hits);
    found->kind = KIND_AUTHORITY;
    found->hits =
        store_search(store, KIND_AUTHORITY, condition_for_authorities(scratch, test), NULL, error);
    return found->hits;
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
