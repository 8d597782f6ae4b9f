/* Scanning a store's lists of words, headings, ids and years. */
#include "base/text/fold.h"
#include "records/index_words.h"
#include "store/handle.h"
#include "store/query.h"
#include "store/search.h"
#include "store/searching.h"

/* Each list gives a term, the form to display, and the number of records. That number is NULL for
 * words and headings, which must be searched for. The %s stands for a comparison. */
#define WORDS "SELECT term, NULL, NULL FROM terms WHERE fields & ?2 <> 0 AND term %s ?1"
#define HEADINGS "SELECT term, display, NULL FROM headings WHERE fields & ?2 <> 0 AND term %s ?1"
#define IDS                                                                                        \
    "SELECT own_id, NULL, count(*) FROM records WHERE own_id %s ?1 AND " KIND_OF(                  \
        "records") " = ?3 GROUP BY 1"
#define YEARS                                                                                      \
    "SELECT year, NULL, count(*) FROM (SELECT CAST(first_day / 10000 AS TEXT) AS year"             \
    " FROM records) AS years WHERE year %s ?1 GROUP BY 1"

struct store_scan {
    const char *sql;
    const char *start;
    cql_fields fields;
    record_kind kind;
};

const store_scan *store_scan_new(arena *arena, const cql_query *query, condition_scope scope,
                                 diag **problem)
{
    const cql_index *index = scope_resolve(arena, scope, query->root)->index;
    cql_scan_point point;
    if (!cql_read_scan(arena, query, &point, problem))
        return NULL;
    if (!index || (index->kind <= INDEX_IDENTIFIER && !index->fields) ||
        (index->kind == INDEX_DATE && !scope.has_date)) {
        cql_refuse_index(query->root, problem);
        return NULL;
    }
    bool of_words = index->kind <= INDEX_IDENTIFIER;
    if (of_words && point.whole_values && index->fields & ~HEADING_FIELDS) {
        cql_refuse_relation(query->root, problem);
        return NULL;
    }
    store_scan *self = arena_array(arena, store_scan, 1);
    self->sql = index->kind == INDEX_DATE ? YEARS
                : !of_words               ? IDS
                : point.whole_values      ? HEADINGS
                                          : WORDS;
    const char *respelt = local_index_spelling(arena, index->fields, point.text);
    self->start =
        of_words ? g_strchug(arena_take(arena, fold(respelt ? respelt : point.text))) : point.text;
    self->kind = scope.of_authorities ? KIND_AUTHORITY : KIND_BIBLIOGRAPHIC;
    self->fields = index->fields;
    return self;
}

const store_scan *store_scan_for_authorities(arena *arena, const store_scan *of_books)
{
    store_scan *self = arena_memdup(arena, of_books, sizeof *self);
    self->kind = KIND_AUTHORITY;
    self->fields = fields_of_authorities(of_books->fields);
    return self->fields || !of_books->fields ? self : NULL;
}

char *store_show_scan(const store_scan *scan)
{
    return g_strdup_printf(scan->sql, ">=");
}

typedef struct {
    const char *value;
    const char *display; /* It is NULL unless the term is a heading. */
    gint64 records;
} listed_term;

typedef struct {
    const store_scan *scan;
    store *store;
    arena *arena;
    GArray *found; /* It has listed_terms, in the order of the list. */
} term_walk;

static bool count_records(const term_walk *self, listed_term *term, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(row_set) hits = search_rows(
        self->store, self->scan->kind,
        condition_for_words(scratch, self->scan->fields, term->value, term->display), error);
    term->records = hits ? (gint64)row_set_count(hits) : 0;
    return hits;
}

/* Gives an array of up to `limit` listed_term, in the direction of the comparison. */
static GArray *read_terms(const term_walk *self, arena *arena, const char *comparison,
                          const char *from, size_t limit, GError **error)
{
    db *db = self->store->db;
    g_autoptr(GArray) terms = g_array_new(false, false, sizeof(listed_term));
    const char *sql = arena_printf(arena, "%s ORDER BY 1 %s LIMIT %zu",
                                   arena_printf(arena, self->scan->sql, comparison),
                                   *comparison == '<' ? "DESC" : "ASC", limit);
    db_query(db, sql, DB_TEXT(from), DB_NUMBER(self->scan->fields), DB_NUMBER(self->scan->kind));
    while (db_next(db)) {
        listed_term term = {arena_strdup(arena, db_text(db, 0)),
                            arena_strdup(arena, db_text(db, 1)), db_number(db, 2)};
        g_array_append_val(terms, term);
    }
    return db_finish(db, error) ? g_steal_pointer(&terms) : NULL;
}

/* The lists keep terms that no record has any longer. Those are skipped, so one read may not be
 * enough. */
static bool walk(const term_walk *self, const char *comparison, size_t wanted, GError **error)
{
    enum { LEAST_READ = 50 };
    for (const char *from = self->scan->start; wanted > 0;) {
        size_t limit = MAX(wanted, LEAST_READ);
        g_autoptr(GArray) terms = read_terms(self, self->arena, comparison, from, limit, error);
        if (!terms)
            return false;
        for (guint i = 0; i < terms->len && wanted > 0; i++) {
            listed_term *term = &g_array_index(terms, listed_term, i);
            if (self->scan->fields && !count_records(self, term, error))
                return false;
            if (term->records > 0)
                g_array_insert_val(self->found, *comparison == '<' ? 0 : self->found->len, *term);
            wanted -= term->records > 0;
            from = term->value;
        }
        if (terms->len < limit)
            break;
        comparison = *comparison == '<' ? "<" : ">";
    }
    return true;
}

bool store_scan_terms(store *store, const store_scan *scan, size_t before, size_t after,
                      store_term_fn *take, void *context, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(listed_term));
    const term_walk self = {scan, store, scratch, found};
    if (!walk(&self, "<", before, error) || !walk(&self, ">=", after, error))
        return false;
    /* A heading is given as it is written, which finds it at other sources too. */
    for (guint i = 0; i < found->len; i++) {
        const listed_term *term = &g_array_index(found, listed_term, i);
        take(context, term->display ? term->display : term->value, term->records);
    }
    return true;
}
