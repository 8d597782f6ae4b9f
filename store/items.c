#include "store/items.h"

#include "base/timestamp.h"
#include "store/handle.h"
#include "store/harvesting.h"
#include "store/provenance.h"
#include "store/query.h"
#include "store/texts.h"

#include <string.h>

#define SELECT_ITEM "SELECT change, record, sets FROM items WHERE "

enum { LONGEST_NAME = 1000 };

/* A row of `items`. Its change number is its key, also in `members`, which lists each set's items.
 */
typedef struct {
    gint64 change; /* It is 0 if there is no such item. */
    gint64 record; /* It is 0 if the record has been deleted. */
    const char *sets;
} item_row;

static item_row item_in_row(db *db, arena *arena)
{
    return (item_row){db_number(db, 0), db_number(db, 1), arena_strdup(arena, db_text(db, 2))};
}

static bool read_item(db *db, arena *arena, item_row *found, GError **error)
{
    *found = db_next(db) ? item_in_row(db, arena) : (item_row){0};
    return db_finish(db, error);
}

static bool find_item(db *db, arena *arena, const store_item_key *key, item_row *found,
                      GError **error)
{
    if (key->record)
        db_query(db, SELECT_ITEM "record = ?1", DB_NUMBER(key->record));
    else
        db_query(db, SELECT_ITEM "harvest = ?1 AND origin = ?2", DB_NUMBER(key->harvest),
                 DB_TEXT(key->identifier));
    return read_item(db, arena, found, error);
}

/* Lists the item's sets and the sets above them, once each. For "a:b a:c " those are "a", "a:b" and
 * "a:c". */
static GHashTable *list_specs(const char *sets)
{
    GHashTable *specs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *end = sets; (end = strpbrk(end, ": ")); end++) {
        g_hash_table_add(specs, g_strndup(sets, end - sets));
        sets = *end == ' ' ? end + 1 : sets;
    }
    return specs;
}

static bool join_sets(db *db, const item_row *member, GError **error)
{
    g_autoptr(GHashTable) specs = list_specs(member->sets);
    g_autoptr(GList) all = g_hash_table_get_keys(specs);
    for (const GList *spec = all; spec; spec = spec->next)
        if (!db_insert(db, "members(change, spec)",
                       DB_VALUES(DB_NUMBER(member->change), DB_TEXT(spec->data)), error))
            return false;
    return true;
}

static bool leave_sets(db *db, const item_row *member, GError **error)
{
    g_autoptr(GHashTable) specs = list_specs(member->sets);
    g_autoptr(GList) all = g_hash_table_get_keys(specs);
    for (const GList *spec = all; spec; spec = spec->next) {
        db_start_for_keys(db, (db_keys){member->change, member->change},
                          "DELETE FROM members WHERE spec = ?1 AND change = ?2",
                          DB_VALUES(DB_TEXT(spec->data), DB_NUMBER(member->change)));
        if (!db_finish(db, error))
            return false;
    }
    return true;
}

/* Gives the item the next change number, so that it is published again. */
static bool update_item(store *store, item_row *changed, gint64 record, const char *sets,
                        GError **error)
{
    item_row before = *changed;
    *changed = (item_row){++store->last_change, record, sets};
    db_query(store->db, "UPDATE items SET change = ?1, record = ?2, sets = ?3 WHERE change = ?4",
             DB_NUMBER(changed->change), record ? DB_NUMBER(record) : DB_TEXT(NULL), DB_TEXT(sets),
             DB_NUMBER(before.change));
    return db_finish(store->db, error) && leave_sets(store->db, &before, error) &&
           join_sets(store->db, changed, error);
}

/* The name is empty if the id is missing or too long. */
static const char *name_for(arena *arena, const char *id)
{
    const char *name =
        arena_take(arena, g_uri_escape_string(id ? id : "", UNESCAPED_IN_NAMES, false));
    return strlen(name) <= LONGEST_NAME ? name : "";
}

/* The statement has the name as its parameter. */
static bool find_named(store *store, arena *arena, const char *sql, const char *name,
                       item_row *found, GError **error)
{
    *found = (item_row){0};
    if (!key_filter_may_have(&store->keys, key_of_item_name(name)))
        return true;
    db_query(store->db, sql, DB_TEXT(name));
    return read_item(store->db, arena, found, error);
}

/* A name that is empty or taken gets the record's number after it, as in "ocm123;57". */
static bool create_item(store *store, arena *arena, const char *name, gint64 record,
                        const char *sets, const store_item_header *header, GError **error)
{
    item_row taken;
    if (*name && !find_named(store, arena, SELECT_ITEM "name = ?1", name, &taken, error))
        return false;
    if (!*name || taken.change)
        name = arena_printf(arena, "%s" NUMBER_SEPARATOR "%" G_GINT64_FORMAT, name, record);
    item_row made = {++store->last_change, record, sets};
    key_filter_add(&store->keys, key_of_item_name(name));
    return db_insert(store->db,
                     "items(change, name, record, sets, harvest, origin, run, stamp, namespace, "
                     "harvested, provenance, root)",
                     DB_VALUES(DB_NUMBER(made.change), DB_TEXT(name), DB_NUMBER(record),
                               DB_TEXT(sets),
                               header->key.harvest ? DB_NUMBER(header->key.harvest) : DB_TEXT(NULL),
                               DB_TEXT(header->key.identifier), DB_NUMBER(header->run),
                               DB_TEXT(header->datestamp), DB_TEXT(header->namespace),
                               DB_NUMBER(timestamp_now()), DB_TEXT(header->provenance),
                               DB_TEXT(provenance_root_digest(arena, header->provenance))),
                     error) &&
           join_sets(store->db, &made, error);
}

/* Every record is in the set of its genre, beside any sets that it came with. */
static const char *with_genre_set(const indexed_record *indexed, const char *given)
{
    arena *arena = indexed->record->arena;
    const char *own = arena_printf(arena, " %s ", indexed->genre_set);
    return strstr(arena_printf(arena, " %s", given), own)
               ? given
               : arena_printf(arena, "%s%s", given, own + 1);
}

bool items_correct_genre_set(store *store, const indexed_record *indexed, gint64 id, GError **error)
{
    arena *arena = indexed->record->arena;
    item_row known;
    if (!find_item(store->db, arena, &(store_item_key){.record = id}, &known, error))
        return false;
    if (!known.change || strstr(known.sets, indexed->genre_set))
        return true;
    const char *former = g_strrstr(known.sets, "kind-");
    item_row corrected = known;
    corrected.sets = with_genre_set(
        indexed, former ? arena_strndup(arena, known.sets, former - known.sets) : known.sets);
    db_query(store->db, "UPDATE items SET sets = ?1 WHERE change = ?2", DB_TEXT(corrected.sets),
             DB_NUMBER(known.change));
    return db_finish(store->db, error) && leave_sets(store->db, &known, error) &&
           join_sets(store->db, &corrected, error);
}

bool items_put_loaded(store *store, const indexed_record *indexed, gint64 id, GError **error)
{
    record *record = indexed->record;
    const char *name = name_for(record->arena, record_id(record));
    item_row known;
    /* A record that is loaded again after its deletion gets its old name back. */
    if (!(id ? find_item(store->db, record->arena, &(store_item_key){.record = id}, &known, error)
             : find_named(store, record->arena,
                          SELECT_ITEM "name = ?1 AND record IS NULL AND harvest IS NULL", name,
                          &known, error)) ||
        !record_rows_put(store, indexed, &id, error))
        return false;
    const char *sets = with_genre_set(indexed, "");
    return known.change
               ? update_item(store, &known, id, sets, error)
               : create_item(store, record->arena, name, id, sets, &(store_item_header){0}, error);
}

bool store_keep_item(store *store, const store_item_header *header, GError **error)
{
    db_query(store->db, "UPDATE items SET run = ?1 WHERE harvest = ?2 AND origin = ?3",
             DB_NUMBER(header->run), DB_NUMBER(header->key.harvest),
             DB_TEXT(header->key.identifier));
    return db_finish(store->db, error);
}

/* Saves the header in the item that was changed last. */
static bool save_header(store *store, arena *arena, const store_item_header *header, GError **error)
{
    db_query(
        store->db,
        "UPDATE items SET run = ?1, stamp = ?2, namespace = ?3, harvested = ?4, provenance = ?5,"
        " root = ?6 WHERE change = ?7",
        DB_NUMBER(header->run), DB_TEXT(header->datestamp), DB_TEXT(header->namespace),
        DB_NUMBER(timestamp_now()), DB_TEXT(header->provenance),
        DB_TEXT(provenance_root_digest(arena, header->provenance)), DB_NUMBER(store->last_change));
    return db_finish(store->db, error);
}

/* A record that has been transferred from another harvest may still be stored with its former
 * identifier. It then counts as changed, even if its bytes are the same. */
static bool find_harvested(db *db, const indexed_record *indexed, const store_item_header *header,
                           item_row *known, bool *is_unchanged, GError **error)
{
    enum { DIGEST = 3, ORIGIN, PROVENANCE };
    db_query(db,
             "SELECT change, record, sets, digest, records.origin, provenance FROM items LEFT JOIN"
             " records ON id = record WHERE harvest = ?1 AND items.origin = ?2",
             DB_NUMBER(header->key.harvest), DB_TEXT(header->key.identifier));
    *known = db_next(db) ? item_in_row(db, indexed->record->arena) : (item_row){0};
    *is_unchanged = known->record && db_number(db, DIGEST) == indexed->digest &&
                    g_strcmp0(db_text(db, ORIGIN), header->key.identifier) == 0 &&
                    g_strcmp0(db_text(db, PROVENANCE), header->provenance) == 0;
    return db_finish(db, error);
}

bool store_put_item(store *store, record *record, const store_item_header *header,
                    store_outcome *outcome, GError **error)
{
    const indexed_record *indexed = store_index_record(store->indexer, record);
    item_row known;
    bool is_unchanged;
    if (!find_harvested(store->db, indexed, header, &known, &is_unchanged, error))
        return false;
    gint64 id = known.record;
    const char *sets = with_genre_set(indexed, header->sets);
    *outcome = !id                                             ? STORED_NEW
               : is_unchanged && g_str_equal(sets, known.sets) ? STORED_UNCHANGED
                                                               : STORED_REPLACED;
    if (*outcome == STORED_UNCHANGED)
        return store_keep_item(store, header, error);
    if (!record_rows_put(store, indexed, &id, error))
        return false;
    if (known.change)
        return update_item(store, &known, id, sets, error) &&
               save_header(store, record->arena, header, error);
    return create_item(store, record->arena, name_for(record->arena, header->key.identifier), id,
                       sets, header, error);
}

bool store_delete_item(store *store, const store_item_key *key, size_t *deleted, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    item_row known;
    if (!find_item(store->db, scratch, key, &known, error))
        return false;
    if (deleted)
        *deleted += known.record != 0;
    return !known.record || (texts_delete(store, known.record, error) &&
                             record_rows_delete(store, known.record, error) &&
                             update_item(store, &known, 0, known.sets, error));
}
