/* Finding a store's items, and comparing them with harvested records. */
#include "store/handle.h"
#include "store/harvesting.h"
#include "store/provenance.h"

#define SELECT_ITEMS                                                                               \
    "SELECT record, harvest, items.origin, provenance, digest, run, title, creator, date"          \
    " FROM items LEFT JOIN records ON records.id = record LEFT JOIN filing ON filing.id = record"  \
    " WHERE "

static store_item item_in_row(db *db, arena *arena)
{
    enum { RECORD, HARVEST, IDENTIFIER, PROVENANCE, DIGEST, RUN, FIRST_FILING };
    store_item item = {.key = {db_number(db, RECORD), db_number(db, HARVEST),
                               arena_strdup(arena, db_text(db, IDENTIFIER))},
                       .provenance = arena_strdup(arena, db_text(db, PROVENANCE)),
                       .digest = db_number(db, DIGEST),
                       .is_transferred = db_number(db, RUN) < 0};
    for (filing_field field = 0; field < FILING_FIELDS; field++)
        item.filing.values[field] = arena_strdup(arena, db_text(db, FIRST_FILING + field));
    return item;
}

static void start_query(db *db, arena *arena, const store_item_query *query)
{
    if (query->key)
        db_query(db, SELECT_ITEMS "harvest = ?1 AND items.origin = ?2",
                 DB_NUMBER(query->key->harvest), DB_TEXT(query->key->identifier));
    else if (query->name)
        db_query(db, SELECT_ITEMS "name = ?1", DB_TEXT(query->name));
    else if (query->provenance)
        db_query(db, SELECT_ITEMS "root = ?1",
                 DB_TEXT(provenance_root_digest(arena, query->provenance)));
    else
        db_query(db,
                 SELECT_ITEMS "change IN (SELECT change FROM items WHERE harvest = ?1 AND record"
                              " IS NOT NULL ORDER BY change DESC LIMIT ?2) ORDER BY change DESC",
                 DB_NUMBER(query->latest.harvest), DB_NUMBER(query->latest.count));
}

GArray *store_find_items(store *store, arena *arena, store_item_query query, GError **error)
{
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(store_item));
    for (start_query(store->db, arena, &query); db_next(store->db);) {
        store_item item = item_in_row(store->db, arena);
        g_array_append_val(items, item);
    }
    return db_finish(store->db, error) ? g_steal_pointer(&items) : NULL;
}

bool store_has_provenance(store *store, bool *has_any, GError **error)
{
    db_start(store->db, "SELECT root FROM items WHERE root IS NOT NULL LIMIT 1", NULL, 0);
    *has_any = db_next(store->db);
    return db_finish(store->db, error);
}

bool store_item_agrees(const store_item *item, const filing *other)
{
    for (filing_field field = 0; field < FILING_FIELDS; field++) {
        const char *a = item->filing.values[field];
        const char *b = other->values[field];
        if (a && b ? !g_str_equal(a, b) : field == FILE_BY_TITLE)
            return false;
    }
    return true;
}

bool store_items_match(const store_item *item, const store_item *other)
{
    return item->digest == other->digest || store_item_agrees(item, &other->filing);
}
