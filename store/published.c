#include "store/published.h"

#include "store/provenance.h"

/* From CHANGE on, these are the columns of `items`. A store may lack the last. */
enum {
    STAMP = STORE_ORIGINAL_COLUMNS,
    BASE_URL,
    HARVEST_KEY,
    CHANGE,
    NAME,
    RECORD,
    SETS,
    HARVEST,
    ORIGIN,
    RUN,
    ORIGIN_STAMP,
    NAMESPACE,
    HARVESTED,
    PROVENANCE
};

/* The last change that is dated no later than `time`. */
static const char *last_change_by(sql_writer *sql, gint64 time, gint64 now)
{
    if (time >= now)
        return sql_bind_integer(sql, G_MAXINT64);
    return sql_printf(sql,
                      "COALESCE((SELECT last_change FROM commits WHERE stamp <= %s ORDER BY stamp "
                      "DESC, last_change DESC LIMIT 1), 0)",
                      sql_bind_integer(sql, time));
}

static const char *write_choice(sql_writer *sql, const item_selection *wanted)
{
    if (wanted->name)
        return sql_printf(sql, "SELECT change FROM items WHERE name = %s",
                          sql_bind(sql, wanted->name));
    const char *from = last_change_by(sql, wanted->from - 1, wanted->now);
    const char *after = sql_bind_integer(sql, wanted->after);
    const char *until = last_change_by(sql, wanted->until, wanted->now);
    /* One lower bound, so that the index is entered where the page begins. */
    return sql_printf(
        sql,
        "SELECT change FROM %s change > CASE WHEN %s > %s THEN %s ELSE %s END AND change <= %s "
        "ORDER BY change LIMIT %zu",
        wanted->set ? sql_printf(sql, "members WHERE spec = %s AND", sql_bind(sql, wanted->set))
                    : "items WHERE",
        from, after, from, after, until, wanted->most);
}

void published_start(db *db, sql_writer *sql, const item_selection *selection)
{
    const char *text =
        sql_printf(sql,
                   "SELECT %s, (SELECT stamp FROM commits WHERE last_change >= "
                   "i.change ORDER BY last_change LIMIT 1),"
                   " base_url, key, i.*"
                   " FROM items AS i %s LEFT JOIN harvests AS h ON h.id = harvest WHERE i.change "
                   "IN (%s) ORDER BY i.change",
                   selection->with_records ? STORE_ORIGINAL : STORE_NO_ORIGINAL,
                   selection->with_records ? "LEFT JOIN records ON records.id = record" : "",
                   write_choice(sql, selection));
    db_start_written(db, sql, text);
}

bool published_count(db *db, const item_selection *selection, size_t *count, GError **error)
{
    item_selection all = *selection;
    all.most = G_MAXINT64;
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    db_start_written(
        db, sql, sql_printf(sql, "SELECT count(*) FROM (%s) AS chosen", write_choice(sql, &all)));
    *count = db_next(db) ? db_number(db, 0) : 0;
    return db_finish(db, error);
}

published_item published_row(db *db, gint64 now)
{
    return (published_item){
        .change = db_number(db, CHANGE),
        .name = db_text(db, NAME),
        .stamp = db_text(db, STAMP) ? MIN(db_number(db, STAMP), now) : now,
        .sets = db_text(db, SETS),
        .is_deleted = !db_text(db, RECORD),
        .base_url = db_text(db, BASE_URL),
        .origin = db_text(db, ORIGIN),
        .origin_stamp = db_text(db, ORIGIN_STAMP),
        .namespace = db_text(db, NAMESPACE),
        .harvested = db_number(db, HARVESTED),
        .harvest_key = db_text(db, HARVEST_KEY),
        .provenance = db_column_count(db) > PROVENANCE ? db_text(db, PROVENANCE) : NULL,
    };
}

const char *published_provenance(arena *arena, const published_item *item, gint64 identity)
{
    const char *here = provenance_store_step(arena, identity, item->name);
    const char *before = item->provenance ? item->provenance
                         : item->base_url
                             ? provenance_web_step(arena, item->harvest_key, item->origin)
                             : NULL;
    return before ? arena_printf(arena, "%s %s", before, here) : here;
}

/* It steps from one set to the next, and does not read their members. */
void published_start_sets(db *db)
{
    db_start(db,
             "WITH RECURSIVE sets(spec) AS (SELECT min(spec) FROM members UNION ALL"
             " SELECT (SELECT min(m.spec) FROM members AS m WHERE m.spec > sets.spec) FROM sets "
             "WHERE spec IS NOT NULL)"
             " SELECT spec FROM sets WHERE spec IS NOT NULL",
             NULL, 0);
}

bool published_earliest(db *db, gint64 now, gint64 *earliest, GError **error)
{
    if (!db_one_number(db, "SELECT min(stamp) FROM commits", earliest, error))
        return false;
    *earliest = *earliest ? MIN(*earliest, now) : now;
    return true;
}
