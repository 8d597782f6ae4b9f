/* Handing one harvest's items to another. Until the new harvest lists a transferred item, its `run`
 * is minus the id of the harvest that it came from. So it counts as absent, and can be given back.
 */
#include "store/handle.h"
#include "store/harvesting.h"

enum { READ_AT_ONCE = 1000 };

const char *prefix_change_apply(arena *arena, prefix_change change, const char *identifier)
{
    return g_str_has_prefix(identifier, change.before)
               ? arena_printf(arena, "%s%s", change.after, identifier + strlen(change.before))
               : identifier;
}

static bool set_key(db *db, const store_item_key *from, store_item_key to, GError **error)
{
    db_query(
        db,
        "UPDATE items SET harvest = ?1, origin = ?2, run = ?3 WHERE harvest = ?4 AND origin = ?5",
        to.harvest ? DB_NUMBER(to.harvest) : DB_TEXT(NULL), DB_TEXT(to.identifier),
        DB_NUMBER(-from->harvest), DB_NUMBER(from->harvest), DB_TEXT(from->identifier));
    return db_finish(db, error);
}

static bool transfer_item(store *self, arena *arena, const store_item_key *from, store_item_key to,
                          GError **error)
{
    g_autoptr(GArray) at_target =
        store_find_items(self, arena, (store_item_query){.key = &to}, error);
    if (!at_target || at_target->len == 0)
        return at_target && set_key(self->db, from, to, error);
    g_autoptr(GArray) at_source =
        store_find_items(self, arena, (store_item_query){.key = from}, error);
    if (!at_source || at_source->len == 0)
        return at_source;
    const store_item *successor = &g_array_index(at_target, store_item, 0);
    const store_item *former = &g_array_index(at_source, store_item, 0);
    if (successor->key.record && former->key.record && !store_items_match(former, successor))
        return true;
    return store_delete_item(self, from, NULL, error) &&
           set_key(self->db, from, (store_item_key){0}, error);
}

/* Appends the identifiers that come next after `last`. */
static bool read_identifiers(db *db, gint64 harvest, const char *last, GPtrArray *identifiers,
                             GError **error)
{
    db_query(db,
             "SELECT origin FROM items WHERE harvest = ?1 AND origin > ?2 ORDER BY origin LIMIT ?3",
             DB_NUMBER(harvest), DB_TEXT(last), DB_NUMBER(READ_AT_ONCE));
    while (db_next(db))
        g_ptr_array_add(identifiers, g_strdup(db_text(db, 0)));
    return db_finish(db, error);
}

bool store_transfer_items(store *store, gint64 from, gint64 to, prefix_change change,
                          GError **error)
{
    for (g_autofree char *last = g_strdup(""); last;) {
        g_autoptr(arena) scratch = arena_new();
        g_autoptr(GPtrArray) identifiers = g_ptr_array_new_with_free_func(g_free);
        if (!read_identifiers(store->db, from, last, identifiers, error))
            return false;
        for (guint i = 0; i < identifiers->len; i++) {
            const char *identifier = identifiers->pdata[i];
            if (!transfer_item(
                    store, scratch, &(store_item_key){0, from, identifier},
                    (store_item_key){0, to, prefix_change_apply(scratch, change, identifier)},
                    error))
                return false;
        }
        g_free(last);
        last = identifiers->len > 0 ? g_strdup(identifiers->pdata[identifiers->len - 1]) : NULL;
    }
    return true;
}

/* If the former harvest has run again meanwhile and stored the record anew, this does nothing. */
bool store_undo_transfer(store *store, gint64 record, GError **error)
{
    db_query(store->db,
             "UPDATE items SET harvest = -run, origin = records.origin, run = 0 FROM records"
             " WHERE record = ?1 AND records.id = ?1 AND NOT EXISTS (SELECT 1 FROM items AS anew"
             " WHERE anew.harvest = -items.run AND anew.origin = records.origin)",
             DB_NUMBER(record));
    return db_finish(store->db, error);
}
