#include "store/items.h"

#include "base/timestamp.h"
#include "store/provenance.h"

#include <string.h>

#define SELECT_ITEM "SELECT change, record, sets FROM items WHERE "

/* It is not among the characters that a name keeps unescaped. */
#define NUMBER_MARK ";"

enum { LONGEST_NAME = 1000 };

typedef struct {
    gint64 change; /* 0 if there is no such item */
    gint64 record; /* 0 if it is deleted */
    const char *sets;
} item;

static item item_in_row(db *db, arena *arena)
{
    return (item){db_number(db, 0), db_number(db, 1), arena_strdup(arena, db_text(db, 2))};
}

static bool read_item(db *db, arena *arena, item *found, GError **error)
{
    *found = db_next(db) ? item_in_row(db, arena) : (item){0};
    return db_finish(db, error);
}

static bool find(db *db, arena *arena, const item_key *key, item *found, GError **error)
{
    if (key->record)
        db_query(db, SELECT_ITEM "record = ?1", DB_NUMBER(key->record));
    else
        db_query(db, SELECT_ITEM "harvest = ?1 AND origin = ?2", DB_NUMBER(key->harvest),
                 DB_TEXT(key->origin));
    return read_item(db, arena, found, error);
}

/* Runs the statement for each of the item's sets, and each set that holds one of those. */
static bool for_each_set(db *db, const char *sql, const item *member, GError **error)
{
    const char *start = member->sets;
    for (const char *end = start; (end = strpbrk(end, ": ")); end++) {
        g_autofree char *spec = g_strndup(start, end - start);
        db_query(db, sql, DB_TEXT(spec), DB_NUMBER(member->change));
        if (!db_finish(db, error))
            return false;
        start = *end == ' ' ? end + 1 : start;
    }
    return true;
}

static bool join_sets(db *db, const item *member, GError **error)
{
    return for_each_set(db, "INSERT INTO members VALUES (?1, ?2) ON CONFLICT DO NOTHING", member,
                        error);
}

static bool change(store_writer *writer, item *changed, gint64 record, const char *sets,
                   GError **error)
{
    item before = *changed;
    *changed = (item){++writer->last_change, record, sets};
    db_query(writer->db, "UPDATE items SET change = ?1, record = ?2, sets = ?3 WHERE change = ?4",
             DB_NUMBER(changed->change), record ? DB_NUMBER(record) : DB_TEXT(NULL), DB_TEXT(sets),
             DB_NUMBER(before.change));
    return db_finish(writer->db, error) &&
           for_each_set(writer->db, "DELETE FROM members WHERE spec = ?1 AND change = ?2", &before,
                        error) &&
           join_sets(writer->db, changed, error);
}

static const char *name_for(arena *arena, const char *id)
{
    const char *name =
        arena_take(arena, g_uri_escape_string(id ? id : "", UNESCAPED_IN_NAMES, false));
    return strlen(name) <= LONGEST_NAME ? name : "";
}

/* A name that is taken gets the record's number after it. */
static bool create(store_writer *writer, arena *arena, const char *name, gint64 record,
                   const char *sets, const item_header *header, GError **error)
{
    item taken;
    db_query(writer->db, SELECT_ITEM "name = ?1", DB_TEXT(name));
    if (!read_item(writer->db, arena, &taken, error))
        return false;
    if (taken.change || !*name)
        name = arena_printf(arena, "%s" NUMBER_MARK "%" G_GINT64_FORMAT, name, record);
    item made = {++writer->last_change, record, sets};
    db_query(writer->db,
             "INSERT INTO items(change, name, record, sets, harvest, origin, run, stamp, "
             "namespace, harvested)"
             " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
             DB_NUMBER(made.change), DB_TEXT(name), DB_NUMBER(record), DB_TEXT(sets),
             header->key.harvest ? DB_NUMBER(header->key.harvest) : DB_TEXT(NULL),
             DB_TEXT(header->key.origin), DB_NUMBER(header->run), DB_TEXT(header->stamp),
             DB_TEXT(header->namespace), DB_NUMBER(timestamp_now()));
    return db_finish(writer->db, error) && join_sets(writer->db, &made, error);
}

/* Every record is in the set of its kind, beside any that it came with. */
static const char *all_sets(const store_entry *entry, const char *given)
{
    arena *arena = entry->record->arena;
    const char *own = arena_printf(arena, " %s ", entry->kind);
    return strstr(arena_printf(arena, " %s", given), own)
               ? given
               : arena_printf(arena, "%s%s", given, own + 1);
}

bool items_put_loaded(store_writer *writer, const store_entry *entry, gint64 id, GError **error)
{
    record *record = entry->record;
    const char *name = name_for(record->arena, record_id(record));
    item known;
    /* A record that comes back takes up its old name. */
    if (id)
        db_query(writer->db, SELECT_ITEM "record = ?1", DB_NUMBER(id));
    else
        db_query(writer->db, SELECT_ITEM "name = ?1 AND record IS NULL AND harvest IS NULL",
                 DB_TEXT(name));
    if (!read_item(writer->db, record->arena, &known, error) ||
        !store_writer_put(writer, entry, &id, error))
        return false;
    const char *sets = all_sets(entry, "");
    return known.change ? change(writer, &known, id, sets, error)
                        : create(writer, record->arena, name, id, sets, &(item_header){0}, error);
}

bool items_keep(store_writer *writer, const item_header *header, GError **error)
{
    db_query(writer->db, "UPDATE items SET run = ?1 WHERE harvest = ?2 AND origin = ?3",
             DB_NUMBER(header->run), DB_NUMBER(header->key.harvest), DB_TEXT(header->key.origin));
    return db_finish(writer->db, error);
}

static bool note_header(store_writer *writer, arena *arena, const item_header *header,
                        GError **error)
{
    db_query(
        writer->db,
        "UPDATE items SET run = ?1, stamp = ?2, namespace = ?3, harvested = ?4, provenance = ?5,"
        " root = ?6 WHERE change = ?7",
        DB_NUMBER(header->run), DB_TEXT(header->stamp), DB_TEXT(header->namespace),
        DB_NUMBER(timestamp_now()), DB_TEXT(header->provenance),
        DB_TEXT(provenance_root_digest(arena, header->provenance)), DB_NUMBER(writer->last_change));
    return db_finish(writer->db, error);
}

/* After a move, a record may still be stored with its former identifier. */
static bool find_harvested(db *db, const store_entry *entry, const item_header *header, item *known,
                           bool *is_unchanged, GError **error)
{
    enum { DIGEST = 3, ORIGIN, PROVENANCE };
    db_query(db,
             "SELECT change, record, sets, digest, records.origin, provenance FROM items LEFT JOIN"
             " records ON id = record WHERE harvest = ?1 AND items.origin = ?2",
             DB_NUMBER(header->key.harvest), DB_TEXT(header->key.origin));
    *known = db_next(db) ? item_in_row(db, entry->record->arena) : (item){0};
    *is_unchanged = known->record && db_number(db, DIGEST) == entry->digest &&
                    g_strcmp0(db_text(db, ORIGIN), header->key.origin) == 0 &&
                    g_strcmp0(db_text(db, PROVENANCE), header->provenance) == 0;
    return db_finish(db, error);
}

bool items_put_harvested(store_writer *writer, record *record, const item_header *header,
                         store_outcome *outcome, GError **error)
{
    store_entry entry = store_writer_prepare(writer, record);
    item known;
    bool is_unchanged;
    if (!find_harvested(writer->db, &entry, header, &known, &is_unchanged, error))
        return false;
    gint64 id = known.record;
    const char *sets = all_sets(&entry, header->sets);
    *outcome = !id                                             ? STORED_NEW
               : is_unchanged && g_str_equal(sets, known.sets) ? STORED_ALREADY
                                                               : STORED_OVER;
    if (*outcome == STORED_ALREADY)
        return items_keep(writer, header, error);
    if (!store_writer_put(writer, &entry, &id, error))
        return false;
    if (known.change)
        return change(writer, &known, id, sets, error) &&
               note_header(writer, record->arena, header, error);
    return create(writer, record->arena, name_for(record->arena, header->key.origin), id, sets,
                  header, error) &&
           (!header->provenance || note_header(writer, record->arena, header, error));
}

bool items_delete(store_writer *writer, const item_key *key, size_t *count, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    item known;
    if (!find(writer->db, scratch, key, &known, error))
        return false;
    if (count)
        *count += known.record != 0;
    return !known.record || (store_writer_drop(writer, known.record, error) &&
                             change(writer, &known, 0, known.sets, error));
}
