#include "store/rebuild.h"

#include "base/error.h"
#include "base/io/log.h"
#include "base/io/progress.h"
#include "store/handle.h"
#include "store/items.h"
#include "store/loading.h"
#include "store/schema.h"
#include "store/texts.h"

#define SETTING_INDEXES "indexes"
#define SETTING_INDEX_STAMP "index-stamp"

/* ---- Settings ---- */

const char *setting_read(db *db, arena *arena, const char *name, GError **error)
{
    db_query(db, "SELECT value FROM settings WHERE name = ?1", DB_TEXT(name));
    const char *value = db_next(db) ? arena_strdup(arena, db_text(db, 0)) : "";
    return db_finish(db, error) ? value : NULL;
}

bool setting_write(db *db, const char *name, const char *value, GError **error)
{
    db_query(db, "INSERT INTO settings VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET value = ?2",
             DB_TEXT(name), DB_TEXT(value));
    return db_finish(db, error);
}

/* The setting has a line such as "award:586a" for each index that is not as it is by default. */
static bool write_indexes(db *db, const local_indexes *indexes, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < LOCAL_FIELD_COUNT; i++)
        if (g_strcmp0(indexes->subfields[i], default_local_indexes.subfields[i]) != 0)
            g_string_append_printf(lines, "%s:%s\n", indexes->names[i], indexes->subfields[i]);
    return setting_write(db, SETTING_INDEXES, lines->str, error);
}

const local_indexes *store_local_indexes(store *store, arena *arena, GError **error)
{
    char *rest = (char *)setting_read(store->db, arena, SETTING_INDEXES, error);
    if (!rest)
        return NULL;
    local_indexes *indexes = arena_memdup(arena, &default_local_indexes, sizeof *indexes);
    while (rest && strchr(rest, ':')) {
        const char *name = strsep(&rest, ":");
        if (!local_indexes_define(indexes, name, strsep(&rest, "\n"), error))
            return NULL;
    }
    return indexes;
}

/* ---- Going through the records ---- */

static void clear_stored(void *each)
{
    g_clear_pointer(&((stored_record *)each)->record, record_free);
}

static GArray *read_after(db *db, arena *arena, gint64 number, GError **error)
{
    enum { NUMBER = ORIGINAL_COLUMN_COUNT, OWN_ID, FIRST_DAY, LAST_DAY };
    enum { MOST_BYTES = 4 * 1024 * 1024 };
    g_autoptr(GArray) some = g_array_new(false, false, sizeof(stored_record));
    g_array_set_clear_func(some, clear_stored);
    db_query(db,
             "SELECT " ORIGINAL_COLUMNS ", id, own_id, first_day, last_day FROM records"
             " WHERE id > ?1 ORDER BY id LIMIT 200",
             DB_NUMBER(number));
    for (size_t bytes = 0; bytes < MOST_BYTES && db_next(db);) {
        stored_record each = {db_number(db, NUMBER),
                              record_in_row(db, NULL),
                              arena_strdup(arena, db_text(db, OWN_ID)),
                              {(int)db_number(db, FIRST_DAY), (int)db_number(db, LAST_DAY)}};
        bytes += each.record ? g_bytes_get_size(each.record->original.bytes) : 0;
        g_array_append_val(some, each);
    }
    return db_finish(db, error) ? g_steal_pointer(&some) : NULL;
}

bool for_each_stored_record(store *store, const char *label, stored_record_fn *visit,
                            GError **error)
{
    g_auto(progress) bar = {.label = label, .is_logged = true};
    size_t done = 0;
    gint64 highest;
    if (!db_one_number(store->db, "SELECT max(id) FROM records", &highest, error))
        return false;
    for (gint64 last = 0;;) {
        g_autoptr(arena) scratch = arena_new();
        g_autoptr(GArray) some = read_after(store->db, scratch, last, error);
        if (!some || some->len == 0)
            return some;
        for (guint i = 0; i < some->len; i++)
            if (!visit(store, &g_array_index(some, stored_record, i), error))
                return false;
        last = g_array_index(some, stored_record, some->len - 1).number;
        progress_show(&bar, last, highest, done += some->len);
    }
}

/* ---- Rebuilding ---- */

/* A row of `records` is written again only if it must be, since it holds the bytes too. */
static bool update_record(db *db, const stored_record *stored, const indexed_record *indexed,
                          GError **error)
{
    date_span date = indexed->has_date ? indexed->date : (date_span){0};
    if (date.first == stored->date.first && date.last == stored->date.last &&
        g_strcmp0(record_id(stored->record), stored->own_id) == 0)
        return true;
    db_query(db, "UPDATE records SET own_id = ?1, first_day = ?2, last_day = ?3 WHERE id = ?4",
             DB_TEXT(record_id(stored->record)),
             indexed->has_date ? DB_NUMBER(date.first) : DB_TEXT(NULL),
             indexed->has_date ? DB_NUMBER(date.last) : DB_TEXT(NULL), DB_NUMBER(stored->number));
    return db_finish(db, error);
}

/* A record that an earlier srugate could read, and this one cannot, stays in the store. Whoever
 * finds it by its id is told that it cannot be read. */
static bool index_unreadable(store *store, const stored_record *stored, GError **error)
{
    log_line("the record with id \"%s\" cannot be read, so it is kept without an index",
             stored->own_id ? stored->own_id : "");
    g_autoptr(record) blank = record_from_dc(dc_new(arena_new()));
    return record_rows_index(store, store_index_record(store->indexer, blank), stored->number,
                             error);
}

static bool index_again(store *store, const stored_record *stored, GError **error)
{
    if (!stored->record)
        return index_unreadable(store, stored, error) && texts_index(store, stored->number, error);
    const indexed_record *indexed = store_index_record(store->indexer, stored->record);
    return update_record(store->db, stored, indexed, error) &&
           record_rows_index(store, indexed, stored->number, error) &&
           texts_index(store, stored->number, error) &&
           (indexed->kind == KIND_BIBLIOGRAPHIC ||
            items_correct_genre_set(store, indexed, stored->number, error));
}

static bool use_indexes(store *store, const local_indexes *indexes, GError **error)
{
    store->id_field = setting_read(store->db, store->arena, SETTING_ID_FIELD, error);
    if (!store->id_field)
        return false;
    store->rules = local_rules_new(store->arena, indexes);
    g_clear_pointer(&store->indexer, store_indexer_free);
    store->indexer = store_indexer_new(store);
    store->index_stamp = setting_read(store->db, store->arena, SETTING_INDEX_STAMP, error);
    return store->index_stamp;
}

static bool rebuild(store *store, const local_indexes *indexes, GError **error)
{
    g_autofree char *stamp = g_uuid_string_random();
    store->is_rebuilt = true;
    if (store->last_id > 0)
        log_line("%s: building the index anew", store->label);
    return setting_write(store->db, SETTING_INDEX_STAMP, stamp, error) &&
           write_indexes(store->db, indexes, error) && use_indexes(store, indexes, error) &&
           schema_recreate_index(store, error) &&
           for_each_stored_record(store, store->label, index_again, error);
}

bool index_prepare(store *store, const local_indexes *wanted, bool must_rebuild, GError **error)
{
    const local_indexes *present = store_local_indexes(store, store->arena, error);
    if (!present)
        return false;
    if (must_rebuild || (wanted && !local_indexes_equal(wanted, present)))
        return rebuild(store, wanted ? wanted : present, error);
    return use_indexes(store, present, error);
}

bool index_follow_rebuild(store *store, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    const char *stamp = setting_read(store->db, scratch, SETTING_INDEX_STAMP, error);
    return stamp &&
           (g_str_equal(stamp, store->index_stamp) || index_prepare(store, NULL, false, error));
}
