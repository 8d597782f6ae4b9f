#include "store/absent.h"

#include "store/items.h"

#define COUNTS "count(*), count(CASE WHEN run < ?2 THEN 1 END)"
#define HELD "harvest = ?1 AND record IS NOT NULL"

enum { DELETED_AT_ONCE = 1000 };

bool absent_count_all(db *db, const harvest_state *harvest, absent_count *count, GError **error)
{
    db_query(db, "SELECT " COUNTS " FROM items WHERE " HELD, DB_NUMBER(harvest->id),
             DB_NUMBER(harvest->run));
    *count =
        db_next(db) ? (absent_count){NULL, db_number(db, 0), db_number(db, 1)} : (absent_count){0};
    return db_finish(db, error);
}

GArray *absent_count_by_set(db *db, arena *arena, const harvest_state *harvest, GError **error)
{
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(absent_count));
    db_query(db,
             "SELECT spec, " COUNTS " FROM members JOIN items USING (change) WHERE " HELD
             " GROUP BY spec",
             DB_NUMBER(harvest->id), DB_NUMBER(harvest->run));
    while (db_next(db)) {
        absent_count count = {arena_strdup(arena, db_text(db, 0)), db_number(db, 1),
                              db_number(db, 2)};
        g_array_append_val(counts, count);
    }
    return db_finish(db, error) ? g_steal_pointer(&counts) : NULL;
}

/* The record may only have left our sets, so it must not count as deleted where it was made. */
static bool forget_roots(db *db, const harvest_state *harvest, GError **error)
{
    db_query(db, "UPDATE items SET root = NULL WHERE " HELD " AND run < ?2", DB_NUMBER(harvest->id),
             DB_NUMBER(harvest->run));
    return db_finish(db, error);
}

bool absent_delete(store_writer *writer, const harvest_state *harvest, size_t *count,
                   GError **error)
{
    if (!forget_roots(writer->db, harvest, error))
        return false;
    gint64 records[DELETED_AT_ONCE];
    gint64 last = 0;
    for (size_t found = DELETED_AT_ONCE; found == DELETED_AT_ONCE;) {
        /* The sums keep the planner to the index of records, in whose order they are wanted. */
        db_query(writer->db,
                 "SELECT record FROM items WHERE record > ?1 AND harvest + 0 = ?2 AND run + 0 < ?3 "
                 "ORDER BY record LIMIT ?4",
                 DB_NUMBER(last), DB_NUMBER(harvest->id), DB_NUMBER(harvest->run),
                 DB_NUMBER(DELETED_AT_ONCE));
        for (found = 0; db_next(writer->db); found++)
            last = records[found] = db_number(writer->db, 0);
        if (!db_finish(writer->db, error))
            return false;
        for (size_t i = 0; i < found; i++)
            if (!items_delete(writer, &(item_key){.record = records[i]}, count, error))
                return false;
    }
    return true;
}
