#include "backends/sql/store_scan.h"

#include "backends/sql/store.h"
#include "backends/sql/words.h"
#include "base/fold.h"
#include "cql/meaning.h"
#include "cql/pattern.h"

/* Each gives rows of a term, what to display, and a count; or NULL for one that must be looked up.
 */
#define WORDS "SELECT term, NULL, NULL FROM terms WHERE fields & ?2 AND term %s ?1 ORDER BY 1 %s"
#define HEADINGS                                                                                   \
    "SELECT term, display, NULL FROM headings WHERE fields & ?2 AND term %s ?1 ORDER BY 1 %s"
#define IDS "SELECT own_id, NULL, count(*) FROM records WHERE own_id %s ?1 GROUP BY 1 ORDER BY 1 %s"
#define YEARS                                                                                      \
    "SELECT CAST(first_day / 10000 AS TEXT) AS year, NULL, count(*) FROM records"                  \
    " WHERE year %s ?1 GROUP BY 1 ORDER BY 1 %s"

struct store_scan {
    const char *sql;
    char *start;
    cql_fields fields;
};

store_scan *store_scan_new(const cql_query *query, diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    const cql_index *index = query->root->index;
    cql_scan_point point;
    if (!cql_read_scan(scratch, query, &point, problem))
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
    store_scan *self = g_new(store_scan, 1);
    self->sql = index->kind == INDEX_DATE ? YEARS
                : !of_words               ? IDS
                : point.whole_values      ? HEADINGS
                                          : WORDS;
    self->start = of_words ? g_strchug(fold(point.text)) : g_strdup(point.text);
    self->fields = index->fields;
    return self;
}

void store_scan_free(store_scan *scan)
{
    g_free(scan->start);
    g_free(scan);
}

char *store_scan_show(const store_scan *scan)
{
    return g_strdup_printf(scan->sql, ">=", "ASC");
}

static gint64 count_records(const store_scan *self, sqlite3_stmt *count, const char *term,
                            bool whole)
{
    g_autoptr(GString) query = g_string_new("{");
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        if (self->fields & 1U << field)
            g_string_append_printf(query, " %s", cql_field_names[field]);
    g_string_append_printf(query, whole ? "}: \"" VALUE_EDGE " %s " VALUE_EDGE "\"" : "}: \"%s\"",
                           term);
    sqlite3_bind_text(count, 1, query->str, -1, SQLITE_TRANSIENT);
    return sqlite3_step(count) == SQLITE_ROW ? sqlite3_column_int64(count, 0) : 0;
}

static bool walk(const store_scan *self, sqlite3 *db, bool backwards, size_t wanted, batch *batch,
                 GError **error)
{
    g_autofree char *sql =
        g_strdup_printf(self->sql, backwards ? "<" : ">=", backwards ? "DESC" : "ASC");
    g_autoptr(sqlite3_stmt) row = store_prepare(db, sql, error);
    g_autoptr(sqlite3_stmt) count =
        row ? store_prepare(db, "SELECT count(*) FROM words WHERE words MATCH ?1", error) : NULL;
    if (!count)
        return false;
    sqlite3_bind_text(row, 1, self->start, -1, SQLITE_STATIC);
    if (self->fields)
        sqlite3_bind_int64(row, 2, self->fields);

    while (wanted > 0 && sqlite3_step(row) == SQLITE_ROW) {
        const char *term = (const char *)sqlite3_column_text(row, 0);
        const char *display = (const char *)sqlite3_column_text(row, 1);
        gint64 records =
            self->fields ? count_records(self, count, term, display) : sqlite3_column_int64(row, 2);
        if (!store_finish(count, error))
            return false;
        /* A heading as it is written finds the same, and does so at other sources too. */
        if (records > 0)
            batch_add_term(batch, display ? display : term, NULL, records);
        wanted -= records > 0;
    }
    return store_finish(row, error);
}

bool store_scan_run(const store_scan *scan, sqlite3 *db, size_t before, size_t after, batch *batch,
                    GError **error)
{
    return walk(scan, db, true, before, batch, error) && walk(scan, db, false, after, batch, error);
}
