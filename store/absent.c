/* Counting and deleting the records that a harvest's latest run has not listed. */
#include "store/handle.h"
#include "store/harvesting.h"

#define COUNTS "count(*), count(CASE WHEN run < ?2 THEN 1 END)"
#define OF_HARVEST "harvest = ?1 AND record IS NOT NULL"

enum { DELETED_AT_ONCE = 1000 };

bool store_count_absent(store *store, const harvest_state *harvest, absent_count *count,
                        GError **error)
{
    db_query(store->db, "SELECT " COUNTS " FROM items WHERE " OF_HARVEST, DB_NUMBER(harvest->id),
             DB_NUMBER(harvest->run));
    *count = db_next(store->db)
                 ? (absent_count){NULL, db_number(store->db, 0), db_number(store->db, 1)}
                 : (absent_count){0};
    return db_finish(store->db, error);
}

GArray *store_count_absent_by_set(store *store, arena *arena, const harvest_state *harvest,
                                  GError **error)
{
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(absent_count));
    db_query(store->db,
             "SELECT spec, " COUNTS " FROM members JOIN items USING (change) WHERE " OF_HARVEST
             " GROUP BY spec",
             DB_NUMBER(harvest->id), DB_NUMBER(harvest->run));
    while (db_next(store->db)) {
        absent_count count = {arena_strdup(arena, db_text(store->db, 0)), db_number(store->db, 1),
                              db_number(store->db, 2)};
        g_array_append_val(counts, count);
    }
    return db_finish(store->db, error) ? g_steal_pointer(&counts) : NULL;
}

/* An absent record may only have left the sets that are harvested. Without its root, the deleted
 * item is not taken as news that the record was deleted where it was made. */
static bool forget_roots(db *db, const harvest_state *harvest, GError **error)
{
    db_query(db, "UPDATE items SET root = NULL WHERE " OF_HARVEST " AND run < ?2",
             DB_NUMBER(harvest->id), DB_NUMBER(harvest->run));
    return db_finish(db, error);
}

bool store_delete_absent(store *store, const harvest_state *harvest, size_t *deleted,
                         GError **error)
{
    if (!forget_roots(store->db, harvest, error))
        return false;
    gint64 records[DELETED_AT_ONCE];
    gint64 last = 0;
    for (size_t found = DELETED_AT_ONCE; found == DELETED_AT_ONCE;) {
        /* Adding 0 keeps the planner from using those columns' index. The index of `record` gives
         * the order that is wanted. */
        db_query(store->db,
                 "SELECT record FROM items WHERE record > ?1 AND harvest + 0 = ?2 AND run + 0 < ?3 "
                 "ORDER BY record LIMIT ?4",
                 DB_NUMBER(last), DB_NUMBER(harvest->id), DB_NUMBER(harvest->run),
                 DB_NUMBER(DELETED_AT_ONCE));
        for (found = 0; db_next(store->db); found++)
            last = records[found] = db_number(store->db, 0);
        if (!db_finish(store->db, error))
            return false;
        for (size_t i = 0; i < found; i++)
            if (!store_delete_item(store, &(store_item_key){.record = records[i]}, deleted, error))
                return false;
    }
    return true;
}
