#include "backends/sql/store/transfer.h"

#include "backends/sql/store/items.h"

enum { READ_AT_ONCE = 1000 };

const char *prefix_change_apply(arena *arena, prefix_change change, const char *identifier)
{
    return g_str_has_prefix(identifier, change.before)
               ? arena_printf(arena, "%s%s", change.after, identifier + strlen(change.before))
               : identifier;
}

static bool transfer_item(store_writer *writer, const item_key *from, item_key to, GError **error)
{
    db_query(writer->db, "SELECT 1 FROM items WHERE harvest = ?1 AND origin = ?2",
             DB_NUMBER(to.harvest), DB_TEXT(to.origin));
    bool is_taken = db_next(writer->db);
    if (!db_finish(writer->db, error) || (is_taken && !items_delete(writer, from, NULL, error)))
        return false;
    db_query(
        writer->db,
        "UPDATE items SET harvest = ?1, origin = ?2, run = 0 WHERE harvest = ?3 AND origin = ?4",
        is_taken ? DB_TEXT(NULL) : DB_NUMBER(to.harvest), DB_TEXT(is_taken ? NULL : to.origin),
        DB_NUMBER(from->harvest), DB_TEXT(from->origin));
    return db_finish(writer->db, error);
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
            if (!transfer_item(writer, &(item_key){0, from, origin},
                               (item_key){0, to, prefix_change_apply(scratch, change, origin)},
                               error))
                return false;
        }
        g_free(last);
        last = origins->len > 0 ? g_strdup(origins->pdata[origins->len - 1]) : NULL;
    }
    db_query(writer->db, "DELETE FROM harvests WHERE id = ?1", DB_NUMBER(from));
    return db_finish(writer->db, error);
}
