/* Decides whether a query is about a store's books or about its authority records, and translates
 * it for those. It is about authority records if:
 *
 * - the source has `kind: authority`, in which case it has no hits in a database of books;
 * - it names an index that only authority records have; or
 * - the store is searched by itself, and turns out to have no books. */
#pragma once

#include "backends/source.h"
#include "backends/store/subject_index.h"
#include "store/searching.h"

typedef struct store_query {
    record_kind kind;
    condition_scope scope;
    const condition *condition;   /* It lacks the forms of words, and is NULL for a scan. */
    const store_scan *scan;       /* It is NULL for a search. Both are NULL if it has no hits. */
    const holding_rule *holdings; /* The source's map. */
    const thesaurus *thesaurus;   /* The source's; or NULL. */
    bool uses_local_indexes;
    bool may_be_of_authorities; /* It is about those if the store has no books. */
} store_query;

/* Gives NULL and a diagnostic if the store cannot take the query. */
const store_query *store_query_new(arena *arena, const source_settings *settings,
                                   const source_query *asked, diag **problem);

/* Gives its SQL for people to read, which the caller frees. */
char *store_query_show(const store_query *query, const source_settings *settings);

/* What a search has found, and how. */
typedef struct {
    GArray *hits; /* See store_search(). */
    record_kind kind;
    GArray *by_metadata; /* See store_rank(). */
    word_forms *forms;
} store_findings;

void store_findings_clear(store_findings *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(store_findings, store_findings_clear)

/* `asked` is the query that was translated. `found` starts as zeros. `subjects` is the source's,
 * or NULL. */
bool store_query_search(const store_query *query, const cql_query *asked, store *store,
                        subject_cache *subjects, store_findings *found, GError **error);

/* Adds a scan's terms to the batch. */
bool store_query_scan(const store_query *query, store *store, size_t before, size_t after,
                      batch *batch, GError **error);
