/* Listing a store's items in the order of their changes, for OAI-PMH. */
#include "store/handle.h"
#include "store/harvesting.h"
#include "store/publishing.h"
#include "store/record_rows.h"

/* The columns of a listed row. From CHANGE on they are those of `items`. */
enum {
    STAMP = ORIGINAL_COLUMN_COUNT,
    BASE_URL,
    HARVEST_KEY,
    CHANGE,
    NAME,
    RECORD,
    SETS,
    HARVEST,
    IDENTIFIER,
    RUN,
    ORIGIN_STAMP,
    NAMESPACE,
    HARVESTED,
    PROVENANCE
};

struct published_cursor {
    db *db;
    sql_writer *sql; /* It holds the statement's parameters. */
    gint64 now;
};

/* Gives SQL for the number of the last change that is dated no later than `time`. */
static const char *last_change_by(sql_writer *sql, gint64 time, gint64 now)
{
    if (time >= now)
        return sql_bind_integer(sql, G_MAXINT64);
    return sql_printf(sql,
                      "COALESCE((SELECT last_change FROM commits WHERE stamp <= %s ORDER BY stamp "
                      "DESC, last_change DESC LIMIT 1), 0)",
                      sql_bind_integer(sql, time));
}

#define NOT_IN_SET(name)                                                                           \
    " AND NOT EXISTS (SELECT 1 FROM members WHERE spec = '" name "' AND change = listed.change)"
#define ONLY_BOOKS NOT_IN_SET(AUTHORITY_SET) NOT_IN_SET(HOLDINGS_SET)

static const char *select_changes(sql_writer *sql, const published_selection *wanted)
{
    if (wanted->name)
        return sql_printf(sql, "SELECT change FROM items WHERE name = %s",
                          sql_bind(sql, wanted->name));
    const char *from = last_change_by(sql, wanted->from - 1, wanted->now);
    const char *after = sql_bind_integer(sql, wanted->after);
    const char *until = last_change_by(sql, wanted->until, wanted->now);
    /* The two lower bounds are joined into one, so that the index is entered where the page begins.
     */
    return sql_printf(
        sql,
        "SELECT change FROM %s change > CASE WHEN %s > %s THEN %s ELSE %s END AND change <= %s%s "
        "ORDER BY change LIMIT %zu",
        wanted->set
            ? sql_printf(sql, "members AS listed WHERE spec = %s AND", sql_bind(sql, wanted->set))
            : "items AS listed WHERE",
        from, after, from, after, until, wanted->only_books ? ONLY_BOOKS : "", wanted->limit);
}

published_cursor *store_list_published(store *store, const published_selection *selection)
{
    sql_writer *sql = sql_writer_new(db_dialect(store->db));
    const char *text =
        sql_printf(sql,
                   "SELECT %s, (SELECT stamp FROM commits WHERE last_change >= i.change"
                   " ORDER BY last_change LIMIT 1), base_url, key, i.*"
                   " FROM items AS i %s LEFT JOIN harvests AS h ON h.id = harvest"
                   " WHERE i.change IN (%s) ORDER BY i.change",
                   selection->with_records ? ORIGINAL_COLUMNS : ORIGINAL_COLUMNS_AS_NULL,
                   selection->with_records ? "LEFT JOIN records ON records.id = record" : "",
                   select_changes(sql, selection));
    db_start_written(store->db, sql, text);
    return arena_memdup(sql->arena, &(published_cursor){store->db, sql, selection->now},
                        sizeof(published_cursor));
}

bool published_next(published_cursor *cursor, published_item *item)
{
    db *db = cursor->db;
    if (!db_next(db))
        return false;
    *item = (published_item){
        .change = db_number(db, CHANGE),
        .name = db_text(db, NAME),
        .datestamp = db_text(db, STAMP) ? MIN(db_number(db, STAMP), cursor->now) : cursor->now,
        .sets = db_text(db, SETS),
        .is_deleted = !db_text(db, RECORD),
        .origin = {.base_url = db_text(db, BASE_URL),
                   .identifier = db_text(db, IDENTIFIER),
                   .datestamp = db_text(db, ORIGIN_STAMP),
                   .namespace = db_text(db, NAMESPACE),
                   .harvested = db_number(db, HARVESTED)},
    };
    return true;
}

bool published_close(published_cursor *cursor, GError **error)
{
    bool has_worked = db_finish(cursor->db, error);
    sql_writer_free(cursor->sql);
    return has_worked;
}

record *published_record(published_cursor *cursor, GError **error)
{
    return record_in_row(cursor->db, error);
}

const char *published_provenance(published_cursor *cursor, arena *arena, gint64 identity)
{
    db *db = cursor->db;
    const char *here = provenance_store_step(arena, identity, db_text(db, NAME));
    const char *before = db_text(db, PROVENANCE);
    if (!before && db_text(db, BASE_URL))
        before = provenance_origin_step(arena, db_text(db, HARVEST_KEY), db_text(db, IDENTIFIER));
    return before ? arena_printf(arena, "%s %s", before, here) : here;
}

bool store_count_published(store *store, const published_selection *selection, size_t *count,
                           GError **error)
{
    published_selection all = *selection;
    all.limit = G_MAXINT64;
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(store->db));
    db_start_written(
        store->db, sql,
        sql_printf(sql, "SELECT count(*) FROM (%s) AS chosen", select_changes(sql, &all)));
    *count = db_next(store->db) ? db_number(store->db, 0) : 0;
    return db_finish(store->db, error);
}

/* The statement steps through the index from one set to the next, without reading their members. */
GPtrArray *store_list_sets(store *store, arena *arena, GError **error)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    db_start(store->db,
             "WITH RECURSIVE sets(spec) AS (SELECT min(spec) FROM members UNION ALL"
             " SELECT (SELECT min(m.spec) FROM members AS m WHERE m.spec > sets.spec) FROM sets"
             " WHERE spec IS NOT NULL) SELECT spec FROM sets WHERE spec IS NOT NULL",
             NULL, 0);
    while (db_next(store->db))
        g_ptr_array_add(sets, arena_strdup(arena, db_text(store->db, 0)));
    return db_finish(store->db, error) ? g_steal_pointer(&sets) : NULL;
}

bool store_earliest_datestamp(store *store, gint64 now, gint64 *earliest, GError **error)
{
    if (!db_one_number(store->db, "SELECT min(stamp) FROM commits", earliest, error))
        return false;
    *earliest = *earliest ? MIN(*earliest, now) : now;
    return true;
}
