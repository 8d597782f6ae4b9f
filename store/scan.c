#include "store/scan.h"

#include "base/text/fold.h"
#include "records/index_words.h"
#include "store/query.h"
#include "store/store.h"

/* Each gives rows of a term, what to display, and a count; or NULL for one that must be looked up.
 */
#define WORDS "SELECT term, NULL, NULL FROM terms WHERE fields & ?2 <> 0 AND term %s ?1"
#define HEADINGS "SELECT term, display, NULL FROM headings WHERE fields & ?2 <> 0 AND term %s ?1"
#define IDS "SELECT own_id, NULL, count(*) FROM records WHERE own_id %s ?1 GROUP BY 1"
#define YEARS                                                                                      \
    "SELECT year, NULL, count(*) FROM (SELECT CAST(first_day / 10000 AS TEXT) AS year"             \
    " FROM records) AS years WHERE year %s ?1 GROUP BY 1"

struct store_scan {
    const char *sql;
    const char *start;
    cql_fields fields;
};

const store_scan *store_scan_new(arena *arena, const cql_query *query, diag **problem)
{
    const cql_index *index = query->root->index;
    cql_scan_point point;
    if (!cql_read_scan(arena, query, &point, problem))
        return NULL;
    if (!index || (index->kind <= INDEX_IDENTIFIER && !index->fields)) {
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
    self->start = of_words ? g_strchug(arena_take(arena, fold(point.text))) : point.text;
    self->fields = index->fields;
    return self;
}

char *store_scan_show(const store_scan *scan)
{
    return g_strdup_printf(scan->sql, ">=");
}

static bool count_records(const store_scan *self, db *db, scan_term *term, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    const char *select = sql_for_store(
        sql, condition_for_words(sql->arena, self->fields, term->value, term->display));
    db_start_written(db, sql, sql_printf(sql, "SELECT count(*) FROM (%s) AS hits", select));
    term->count = db_next(db) ? db_number(db, 0) : 0;
    return db_finish(db, error);
}

/* The lists keep terms that no record has any longer, so it may have to go on. */
static bool walk(const store_scan *self, db *db, const char *comparison, const char *from,
                 size_t wanted, batch *batch, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    while (wanted > 0) {
        size_t asked = MAX(wanted, STORE_CHUNK / 10);
        scan_term *terms = arena_array(scratch, scan_term, asked);
        const char *sql = arena_printf(scratch, "%s ORDER BY 1 %s LIMIT %zu",
                                       arena_printf(scratch, self->sql, comparison),
                                       *comparison == '<' ? "DESC" : "ASC", asked);
        const db_value values[] = {DB_TEXT(from), DB_NUMBER(self->fields)};
        size_t count = 0;
        for (db_start(db, sql, values, G_N_ELEMENTS(values)); db_next(db); count++)
            terms[count] =
                (scan_term){arena_strdup(scratch, db_text(db, 0)),
                            arena_strdup(scratch, db_text(db, 1)), true, db_number(db, 2)};
        if (!db_finish(db, error))
            return false;
        for (scan_term *term = terms; term < terms + count && wanted > 0; term++) {
            if (self->fields && !count_records(self, db, term, error))
                return false;
            /* A heading as it is written finds the same, and does so at other sources too. */
            if (term->count > 0)
                batch_add_term(batch, term->display ? term->display : term->value, NULL,
                               (gint64)term->count);
            wanted -= term->count > 0;
            from = term->value;
        }
        comparison = *comparison == '<' ? "<" : ">";
        wanted = count < asked ? 0 : wanted;
    }
    return true;
}

bool store_scan_run(const store_scan *scan, db *db, size_t before, size_t after, batch *batch,
                    GError **error)
{
    return walk(scan, db, "<", scan->start, before, batch, error) &&
           walk(scan, db, ">=", scan->start, after, batch, error);
}
