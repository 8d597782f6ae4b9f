/* Searching, ranking and scanning a store. Hits are a GArray of record numbers, as gint64. */
#pragma once

#include "cql/keywords.h"
#include "cql/parser.h"
#include "records/facets.h"
#include "records/ranking/statistics.h"
#include "records/sorting.h"
#include "store/store.h"

/* It keeps in memory what one search has read and the next may need, such as the records' facet
 * values, until the store changes. It keeps no search's results. Any thread may use it. */
typedef struct store_cache store_cache;
store_cache *store_cache_new(void);
void store_cache_free(store_cache *cache);

/* Call it once in a function that store_read_pooled() has called, with the store's present state.
 */
void store_use_cache(store *store, store_cache *cache, const store_state *state);

/* Gives the hits in ascending order. The condition must have been made in the scope for that kind.
 * `map` is the source's own, which says which copies are on the shelf; or NULL. */
GArray *store_search(store *store, record_kind kind, const condition *condition,
                     const holding_rule *map, GError **error);

/* Whether the condition looks in the full text, and some record has one. */
bool store_searches_texts(store *store, const condition *condition, bool *does, GError **error);

/* Gives the books that would be hits if no record had a full text. */
GArray *store_search_metadata(store *store, const condition *condition, const holding_rule *map,
                              GError **error);

/* Sorts the hits, and removes those that the order leaves out. If the order cannot be applied, it
 * sets `*problem` and still succeeds. */
bool store_sort(store *store, const sort_order *order, GArray *hits, diag **problem,
                GError **error);

/* Adds the forms that the store's own words give to those of a query's words. */
bool store_add_forms(store *store, word_forms *forms, GError **error);

/* Gives the words in those fields that are within typos_allowed() of a folded word. A record may no
 * longer have one of them. A typo in the first `sure_letters`, which are 1 or 2, is found only if
 * it is the word's only typo. `take` must not use the store. */
typedef void store_similar_fn(void *context, const char *term, size_t typos);
bool store_find_similar(store *store, const char *word, cql_fields fields, size_t sure_letters,
                        store_similar_fn *take, void *context, GError **error);

/* A correction with which a query has hits. See cql/correction.h. */
typedef struct {
    const char *correction; /* Its new words are spelt as one of the hits spells them. */
    const char *folded;     /* The same with those words folded, as any store would give it. */
    size_t words;           /* See word_group_weight(). */
    size_t hits;
    size_t in_headings;  /* The hits with all the words in their titles, names or subjects. */
    size_t whole_titles; /* The hits that have the corrected query as their title. */
} store_correction;

typedef struct {
    GArray *corrections;        /* Its items are store_corrections. */
    GHashTable *known;          /* The query's suspects that some record has. */
    GHashTable *found_together; /* Those that a record has with all the other words. */
    arena *arena;
} store_corrections;

/* Looks for corrections of a query that has no hits. It changes no count in the query, so several
 * threads may share that. */
store_corrections *store_find_corrections(store *store, const cql_query *query,
                                          const cql_options *options, GError **error);
void store_corrections_free(store_corrections *found);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_corrections, store_corrections_free)

/* A search's hits, while they are ranked. */
typedef struct {
    record_kind kind;
    GArray *hits;
    const GArray *by_metadata;  /* From store_search_metadata(); or NULL if no text was searched. */
    size_t ranked;              /* So many have their final positions. The others ascend. */
    term_statistics statistics; /* store_rank() sets it to those of the whole store. */
} store_ranking;

/* Gives at least the first `needed` hits their final positions. That must be more than have one. */
bool store_rank(store *store, const query_keywords *wanted, store_ranking *list, size_t needed,
                GError **error);

/* Its `original` is empty if the record has been deleted. */
typedef struct {
    record_original original;
    GArray *holdings; /* All its copies, if holdings records give it any; or NULL. */
} store_hit;

/* Reads up to STORE_FETCH_LIMIT records into `hits`, which must be zeroed. The caller owns what
 * they hold, even after a failure. Each record's `source_id` finds it first. `map`
 * says where the copies are, and may be NULL. */
enum { STORE_FETCH_LIMIT = 500 };
bool store_fetch(store *store, const gint64 *numbers, size_t count, const holding_rule *map,
                 store_hit *hits, GError **error);

/* Gives a `text_match` to each of the fetched hits that has a keyword in its full text. */
bool store_match_texts(store *store, const query_keywords *wanted, const GArray *by_metadata,
                       const gint64 *numbers, size_t count, store_hit *hits, GError **error);

/* Gives a `source_id` without the number that the store has added to make it unique, as in
 * "17;204"; or NULL if the record has no id of its own. */
const char *store_plain_id(arena *arena, const char *id);

/* Gives one record's original bytes, which are empty if it has been deleted. */
GBytes *store_read_bytes(store *store, gint64 number, GError **error);

/* Whether store_count_facets() counts the books on the shelf. It does not if there is a map of
 * holdings, or the store has holdings records. */
bool store_indexes_shelf(store *store, const holding_rule *map, bool *does, GError **error);

/* Counts all the hits, and needs a cache. A value is spelled as most of them spell it. `on_growth`
 * is told of each further amount of memory that the values take. */
typedef void store_growth_fn(void *context, size_t bytes);
facet_counts *store_count_facets(store *store, const GArray *hits, facet_selection wanted,
                                 const holding_rule *map, store_growth_fn *on_growth, void *context,
                                 GError **error);

/* Which list of terms to scan, and from where. */
typedef struct store_scan store_scan;

/* Needs no database. Gives NULL and a diagnostic for an index that has no list of terms. */
const store_scan *store_scan_new(arena *arena, const cql_query *query, condition_scope scope,
                                 diag **problem);

/* Gives the same scan for authority records; or NULL if they have no such index. */
const store_scan *store_scan_for_authorities(arena *arena, const store_scan *of_books);

typedef void store_term_fn(void *context, const char *term, gint64 records);

/* Gives up to `before` terms that precede the starting point, and up to `after` terms from that
 * point on, in their order. */
bool store_scan_terms(store *store, const store_scan *scan, size_t before, size_t after,
                      store_term_fn *take, void *context, GError **error);

/* These give the SQL for people to read, without connecting. The caller frees it. */
char *store_show_search(const char *url, record_kind kind, const condition *condition);
char *store_show_scan(const store_scan *scan);
