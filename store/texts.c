/* The table `texts`, which has the full text of a record's document. */
#include "store/handle.h"

char *store_read_text(store *store, gint64 record, GError **error)
{
    db_query(store->db, "SELECT text FROM texts WHERE id = ?1", DB_NUMBER(record));
    g_autofree char *text = g_strdup(db_next(store->db) ? db_text(store->db, 0) : "");
    return db_finish(store->db, error) ? g_steal_pointer(&text) : NULL;
}

static bool find_record(db *db, const store_item_key *key, gint64 *record, GError **error)
{
    *record = key->record;
    if (*record)
        return true;
    db_query(db, "SELECT record FROM items WHERE harvest = ?1 AND origin = ?2",
             DB_NUMBER(key->harvest), DB_TEXT(key->identifier));
    *record = db_next(db) ? db_number(db, 0) : 0;
    return db_finish(db, error);
}

bool store_put_text(store *store, const store_item_key *key, const char *text, GError **error)
{
    gint64 record;
    if (!find_record(store->db, key, &record, error))
        return false;
    db_query(store->db, "DELETE FROM texts WHERE id = ?1", DB_NUMBER(record));
    return db_finish(store->db, error) &&
           (!record || !text || !*text ||
            db_insert(store->db, "texts(id, text)", DB_VALUES(DB_NUMBER(record), DB_TEXT(text)),
                      error));
}
