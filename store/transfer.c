#include "store/transfer.h"

#include "store/held.h"

enum { READ_AT_ONCE = 1000 };

const char *prefix_change_apply(arena *arena, prefix_change change, const char *identifier)
{
    return g_str_has_prefix(identifier, change.before)
               ? arena_printf(arena, "%s%s", change.after, identifier + strlen(change.before))
               : identifier;
}

static bool set_key(db *db, const item_key *from, item_key to, GError **error)
{
    db_query(
        db,
        "UPDATE items SET harvest = ?1, origin = ?2, run = ?3 WHERE harvest = ?4 AND origin = ?5",
        to.harvest ? DB_NUMBER(to.harvest) : DB_TEXT(NULL), DB_TEXT(to.origin),
        DB_NUMBER(-from->harvest), DB_NUMBER(from->harvest), DB_TEXT(from->origin));
    return db_finish(db, error);
}

static bool transfer_item(store_writer *writer, arena *arena, const item_key *from, item_key to,
                          GError **error)
{
    g_autoptr(GArray) both = held_array_new();
    if (!held_find_key(writer->db, arena, &to, both, error))
        return false;
    if (both->len == 0)
        return set_key(writer->db, from, to, error);
    if (!held_find_key(writer->db, arena, from, both, error))
        return false;
    const held_item *successor = &g_array_index(both, held_item, 0);
    const held_item *former = &g_array_index(both, held_item, both->len - 1);
    if (successor->key.record && former->key.record && !held_is_same(former, successor))
        return true;
    return items_delete(writer, from, NULL, error) &&
           set_key(writer->db, from, (item_key){0}, error);
}

/* Appends the identifiers that come next after `last`. */
static bool read_origins(db *db, gint64 harvest, const char *last, GPtrArray *origins,
                         GError **error)
{
    db_query(db,
             "SELECT origin FROM items WHERE harvest = ?1 AND origin > ?2 ORDER BY origin LIMIT ?3",
             DB_NUMBER(harvest), DB_TEXT(last), DB_NUMBER(READ_AT_ONCE));
    while (db_next(db))
        g_ptr_array_add(origins, g_strdup(db_text(db, 0)));
    return db_finish(db, error);
}

bool transfer_items(store_writer *writer, gint64 from, gint64 to, prefix_change change,
                    GError **error)
{
    for (g_autofree char *last = g_strdup(""); last;) {
        g_autoptr(arena) scratch = arena_new();
        g_autoptr(GPtrArray) origins = g_ptr_array_new_with_free_func(g_free);
        if (!read_origins(writer->db, from, last, origins, error))
            return false;
        for (guint i = 0; i < origins->len; i++) {
            const char *origin = origins->pdata[i];
            if (!transfer_item(writer, scratch, &(item_key){0, from, origin},
                               (item_key){0, to, prefix_change_apply(scratch, change, origin)},
                               error))
                return false;
        }
        g_free(last);
        last = origins->len > 0 ? g_strdup(origins->pdata[origins->len - 1]) : NULL;
    }
    return true;
}

bool transfer_is_pending(db *db, const item_key *key, bool *is_pending, GError **error)
{
    db_query(db, "SELECT run FROM items WHERE harvest = ?1 AND origin = ?2",
             DB_NUMBER(key->harvest), DB_TEXT(key->origin));
    *is_pending = db_next(db) && db_number(db, 0) < 0;
    return db_finish(db, error);
}

/* If the former harvest has been run again meanwhile, it has that record anew, so this one stays.
 */
bool transfer_undo(store_writer *writer, gint64 record, GError **error)
{
    db_query(writer->db,
             "UPDATE items SET harvest = -run, origin = records.origin, run = 0 FROM records"
             " WHERE record = ?1 AND records.id = ?1 AND NOT EXISTS (SELECT 1 FROM items AS anew"
             " WHERE anew.harvest = -items.run AND anew.origin = records.origin)",
             DB_NUMBER(record));
    return db_finish(writer->db, error);
}
