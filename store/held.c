#include "store/held.h"

#include "store/provenance.h"

#define SELECT_HELD                                                                                \
    "SELECT record, harvest, items.origin, provenance, digest, title, creator, date FROM items"    \
    " LEFT JOIN records ON records.id = record LEFT JOIN filing ON filing.id = record WHERE "

enum { RECORD, HARVEST, ORIGIN, PROVENANCE, DIGEST, FIRST_FILING };

GArray *held_array_new(void)
{
    return g_array_new(false, false, sizeof(held_item));
}

static bool read_rows(db *db, arena *arena, GArray *found, GError **error)
{
    while (db_next(db)) {
        held_item item = {.key = {db_number(db, RECORD), db_number(db, HARVEST),
                                  arena_strdup(arena, db_text(db, ORIGIN))},
                          .provenance = arena_strdup(arena, db_text(db, PROVENANCE)),
                          .digest = db_number(db, DIGEST)};
        for (filing_field field = 0; field < FILING_FIELDS; field++)
            item.under.values[field] = arena_strdup(arena, db_text(db, FIRST_FILING + field));
        g_array_append_val(found, item);
    }
    return db_finish(db, error);
}

bool held_find_key(db *db, arena *arena, const item_key *key, GArray *found, GError **error)
{
    db_query(db, SELECT_HELD "harvest = ?1 AND items.origin = ?2", DB_NUMBER(key->harvest),
             DB_TEXT(key->origin));
    return read_rows(db, arena, found, error);
}

bool held_find_root(db *db, arena *arena, const char *root, GArray *found, GError **error)
{
    db_query(db, SELECT_HELD "root = ?1", DB_TEXT(provenance_root_digest(arena, root)));
    return read_rows(db, arena, found, error);
}

bool held_find_name(db *db, arena *arena, const char *name, GArray *found, GError **error)
{
    db_query(db, SELECT_HELD "name = ?1", DB_TEXT(name));
    return read_rows(db, arena, found, error);
}

bool held_find_latest(db *db, arena *arena, gint64 harvest, size_t most, GArray *found,
                      GError **error)
{
    db_query(db,
             SELECT_HELD "change IN (SELECT change FROM items WHERE harvest = ?1 AND record IS NOT "
                         "NULL ORDER BY change DESC LIMIT ?2) ORDER BY change DESC",
             DB_NUMBER(harvest), DB_NUMBER(most));
    return read_rows(db, arena, found, error);
}

bool held_any_provenance(db *db, bool *has_any, GError **error)
{
    db_start(db, "SELECT root FROM items WHERE root IS NOT NULL LIMIT 1", NULL, 0);
    *has_any = db_next(db);
    return db_finish(db, error);
}

bool held_agrees(const held_item *held, const filing *other)
{
    for (filing_field field = 0; field < FILING_FIELDS; field++) {
        const char *a = held->under.values[field];
        const char *b = other->values[field];
        if (a && b ? !g_str_equal(a, b) : field == FILE_BY_TITLE)
            return false;
    }
    return true;
}

bool held_is_same(const held_item *held, const held_item *other)
{
    return held->digest == other->digest || held_agrees(held, &other->under);
}
