/* Deciding whether a record from a file is new, is a version of a stored record, or deletes one;
 * and which stored records the files lack. */
#include "base/error.h"
#include "records/match/revision.h"
#include "store/handle.h"
#include "store/harvesting.h"
#include "store/items.h"
#include "store/query.h"
#include "store/rebuild.h"
#include "store/same_bytes.h"

/* The limit keeps a file in which all records have one id from taking quadratic time. */
#define MOST_WITH_SAME_ID 16

/* What a load knows about a record that was in the store before it. */
typedef struct {
    guint32 file : 29; /* The last file that had the record, counting from 1; or 0. */
    guint32 kind : 2;
    guint32 may_be_withdrawn : 1; /* The load replaces, and the record came from a load. */
} earlier_record;

struct store_loader {
    store *store;
    store_load_options options;
    same_bytes_finder *finder; /* It is NULL unless unchanged records may go unparsed. */
    gint64 last_earlier_id;
    earlier_record *earlier; /* It has one for each number up to `last_earlier_id`. */
    guint32 file;
    gint64 last_id_before_file;
    GHashTable *renewed; /* The numbers that an earlier file has added and this one has too. */
    store_load_balance balance;
};

/* ---- Beginning a load ---- */

static bool renew_id(store *store, const stored_record *stored, GError **error)
{
    const char *id = stored->record ? record_chosen_id(store->indexer, stored->record) : NULL;
    if (!id || g_strcmp0(id, stored->own_id) == 0)
        return true;
    db_query(store->db, "UPDATE records SET own_id = ?1 WHERE id = ?2", DB_TEXT(id),
             DB_NUMBER(stored->number));
    return db_finish(store->db, error);
}

/* When another field is named than before, the records that are there get their ids from it too.
 * Otherwise their new versions would not find them. */
static bool choose_id_field(store *store, const char *field, GError **error)
{
    const marc_selector *selector = field ? marc_selectors_read(store->arena, field) : NULL;
    field = selector ? marc_selectors_write(store->arena, selector) : store->id_field;
    if (g_str_equal(field, store->id_field))
        return true;
    bool changes_ids = *store->id_field || !g_str_equal(field, "001");
    store->id_field = field;
    store_indexer_use_id_field(store->indexer, store);
    return setting_write(store->db, SETTING_ID_FIELD, field, error) &&
           (!changes_ids || for_each_stored_record(store, "reading the ids", renew_id, error));
}

static bool remember_id_option(store_loader *self, GError **error)
{
    static const char name[] = "id-option";
    if (self->options.id_option)
        return setting_write(self->store->db, name, self->options.id_option, error);
    self->options.id_option = setting_read(self->store->db, self->store->arena, name, error);
    return self->options.id_option;
}

const char *store_loader_id_option(const store_loader *loader)
{
    return *loader->options.id_option ? loader->options.id_option : NULL;
}

static bool list_earlier_records(store_loader *self, GError **error)
{
    db *db = self->store->db;
    db_start(db,
             "SELECT id, kind FROM items JOIN kinds ON id = record WHERE harvest IS NULL"
             " AND NOT EXISTS (SELECT 1 FROM documents WHERE documents.record = id)",
             NULL, 0);
    while (db_next(db)) {
        gint64 id = db_number(db, 0);
        guint64 kind = db_number(db, 1);
        if (id < 1 || id > self->last_earlier_id || kind >= RECORD_KINDS) {
            db_note_damage(db, "\"kinds\" has a wrong row");
            break;
        }
        self->earlier[id] = (earlier_record){.kind = kind, .may_be_withdrawn = true};
        self->balance.before[kind]++;
    }
    return db_finish(db, error);
}

store_loader *store_loader_new(store *store, store_load_options options, GError **error)
{
    g_autoptr(store_loader) self = g_new(store_loader, 1);
    *self = (store_loader){.store = store,
                           .options = options,
                           .last_earlier_id = store->last_id,
                           .earlier = g_new0(earlier_record, store->last_id + 1),
                           .renewed = g_hash_table_new(NULL, NULL)};
    const char *former_id_field = store->id_field;
    if (!remember_id_option(self, error) || !choose_id_field(store, options.id_field, error) ||
        (options.replaces && !list_earlier_records(self, error)))
        return NULL;
    /* With a new field, every record is parsed, to see whether it has that field. */
    bool skips_unchanged = options.replaces && store->id_field == former_id_field;
    self->finder = skips_unchanged ? same_bytes_finder_new(store->db, error) : NULL;
    return !skips_unchanged || self->finder ? g_steal_pointer(&self) : NULL;
}

void store_loader_free(store_loader *loader)
{
    g_clear_pointer(&loader->finder, same_bytes_finder_free);
    g_hash_table_unref(loader->renewed);
    g_free(loader->earlier);
    g_free(loader);
}

bool store_is_unused(const store *store)
{
    return store->last_id == 0;
}

/* ---- Which records the files have had ---- */

void store_begin_file(store_loader *loader)
{
    loader->file++;
    loader->last_id_before_file = loader->store->last_id;
    g_hash_table_remove_all(loader->renewed);
}

static void note_listed(store_loader *self, gint64 id)
{
    if (id <= self->last_earlier_id)
        self->earlier[id].file = self->file;
    else if (id <= self->last_id_before_file)
        g_hash_table_add(self->renewed, GSIZE_TO_POINTER(id));
}

static bool is_of_this_file(const store_loader *self, gint64 id)
{
    return id <= self->last_earlier_id
               ? self->earlier[id].file == self->file
               : id > self->last_id_before_file ||
                     g_hash_table_contains(self->renewed, GSIZE_TO_POINTER(id));
}

static bool is_of_this_load(const store_loader *self, gint64 id)
{
    return id > self->last_earlier_id || self->earlier[id].file > 0;
}

/* Whether the record will be withdrawn, unless the files have it further on. */
static bool is_unlisted(const store_loader *self, gint64 id)
{
    return id <= self->last_earlier_id && self->earlier[id].may_be_withdrawn &&
           self->earlier[id].file == 0;
}

store_load_balance store_loader_balance(const store_loader *loader)
{
    store_load_balance balance = loader->balance;
    for (gint64 id = 1; id <= loader->last_earlier_id; id++)
        if (loader->earlier[id].may_be_withdrawn && loader->earlier[id].file)
            balance.after[loader->earlier[id].kind]++;
    return balance;
}

bool store_withdraw_unlisted(store_loader *loader, size_t *deleted, GError **error)
{
    for (gint64 id = 1; id <= loader->last_earlier_id; id++)
        if (is_unlisted(loader, id) &&
            !store_delete_item(loader->store, &(store_item_key){.record = id}, deleted, error))
            return false;
    return true;
}

/* ---- Records that the store has byte for byte ---- */

bool store_may_have(const store_loader *loader, const record_original *original, gint64 *digest)
{
    return loader->finder && same_bytes_expect(loader->finder, original, digest);
}

bool store_load_unread(store_loader *loader, const record_original *original, gint64 digest,
                       bool *is_unchanged, GError **error)
{
    same_bytes found;
    if (!same_bytes_find_expected(loader->finder, original, digest, &found, error))
        return false;
    *is_unchanged = found.is_read_alike;
    if (*is_unchanged)
        note_listed(loader, found.id);
    return true;
}

/* ---- Records that have the same id ---- */

/* Two agencies may each have a record 17, unless the user has said to trust the id. */
static void select_same_id(const store *store, const char *id, record_kind kind, const char *agency)
{
    static const char sql[] =
        "SELECT " ORIGINAL_COLUMNS ", id FROM records WHERE own_id = ?1 AND origin IS NULL"
        " AND (agency IN (?2, '') OR ?2 = '') AND ?3 = " KIND_OF(
            "records") " ORDER BY id LIMIT " G_STRINGIFY(MOST_WITH_SAME_ID);
    bool may_be_waiting = key_filter_may_have(&store->keys, key_of_written_id(id));
    db_start_for_keys(store->db, may_be_waiting ? DB_ALL_KEYS : DB_NO_KEYS, sql,
                      DB_VALUES(DB_TEXT(id), DB_TEXT(agency), DB_NUMBER(kind)));
}

static bool is_trusted(const store_loader *self, const indexed_record *indexed)
{
    return self->options.id_field && indexed->has_chosen_id;
}

static void select_candidates(const store_loader *self, const indexed_record *indexed)
{
    select_same_id(self->store, record_id(indexed->record), indexed->kind,
                   is_trusted(self, indexed) ? "" : record_agency(indexed->record));
}

/* How sure it is that a stored record with the same id is a version of the incoming one. */
typedef enum { NOT_A_VERSION, BY_ID_ALONE, BY_SOME_DETAIL, BY_WHOLE_DESCRIPTION } version_evidence;

/* Two records of one file are versions of one record only if their descriptions agree and their
 * times of last change differ. The files of a load that replaces are parts of one export, and count
 * as one file. A record that would be withdrawn anyway may as well be replaced, which keeps its OAI
 * identifier. */
static version_evidence weigh_candidate(const store_loader *self, const indexed_record *indexed,
                                        record *stored, gint64 id)
{
    bool is_sibling =
        self->options.replaces ? is_of_this_load(self, id) : is_of_this_file(self, id);
    if (is_sibling && !(stored && record_is_other_version(indexed->record, stored)))
        return NOT_A_VERSION;
    bool is_likeliest = false;
    bool is_revision = stored && record_is_revision(indexed->record, stored, &is_likeliest);
    if (is_likeliest || is_sibling)
        return is_likeliest ? BY_WHOLE_DESCRIPTION : NOT_A_VERSION;
    if (is_revision)
        return BY_SOME_DETAIL;
    return is_trusted(self, indexed) || is_unlisted(self, id) ? BY_ID_ALONE : NOT_A_VERSION;
}

/* Chooses the first of the records with the best evidence. `*id` stays 0 if none is a version. */
static bool find_other_version(const store_loader *self, const indexed_record *indexed, gint64 *id,
                               store_outcome *outcome, GError **error)
{
    const char *own_id = record_id(indexed->record);
    if (!own_id || !key_filter_may_have(&self->store->keys, key_of_id(own_id)))
        return true;
    db *db = self->store->db;
    select_candidates(self, indexed);
    for (version_evidence best = NOT_A_VERSION; best < BY_WHOLE_DESCRIPTION && db_next(db);) {
        gint64 candidate = db_number(db, ORIGINAL_COLUMN_COUNT);
        g_autoptr(record) stored = record_in_row(db, NULL);
        version_evidence found = weigh_candidate(self, indexed, stored, candidate);
        if (found > best) {
            best = found;
            *id = candidate;
            bool stays =
                stored && !is_unlisted(self, candidate) && record_is_older(indexed->record, stored);
            *outcome = stays ? STORED_OUTDATED : STORED_REPLACED;
        } else if (!*id) {
            *outcome = STORED_SAME_ID;
        }
    }
    return db_finish(db, error);
}

/* ---- Deleting ---- */

/* Deletes the one record of the open statement that `notice` is meant for, or for NULL the one
 * record that there is. With as many candidates as the limit, there may be more that were not
 * seen. */
static bool delete_selected(store_loader *self, record *notice, record_kind kind,
                            store_outcome *outcome, GError **error)
{
    db *db = self->store->db;
    gint64 id = 0;
    int candidates = 0;
    int matches = 0;
    for (; db_next(db); candidates++) {
        g_autoptr(record) stored = notice ? record_in_row(db, NULL) : NULL;
        if ((!notice || (stored && record_deletes(notice, stored))) && matches++ == 0)
            id = db_number(db, ORIGINAL_COLUMN_COUNT);
    }
    *outcome = matches > 1 || candidates == MOST_WITH_SAME_ID ? STORED_SEVERAL_TO_DELETE
               : matches == 1                                 ? STORED_DELETED
                                                              : STORED_NONE_TO_DELETE;
    if (!db_finish(db, error))
        return false;
    if (*outcome != STORED_DELETED)
        return true;
    same_bytes_forget(self->finder, id);
    if (id <= self->last_earlier_id)
        self->earlier[id].may_be_withdrawn = false;
    else
        self->balance.after[kind]--;
    return store_delete_item(self->store, &(store_item_key){.record = id}, NULL, error);
}

bool store_delete_id(store_loader *loader, record_kind kind, const char *id, store_outcome *outcome,
                     GError **error)
{
    db *db = loader->store->db;
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    db_start_written(db, sql,
                     sql_printf(sql,
                                "SELECT " ORIGINAL_COLUMNS_AS_NULL
                                ", id FROM records WHERE %s AND origin IS NULL AND " KIND_OF(
                                    "records") " = %d LIMIT 2",
                                sql_test_id(sql, id), kind));
    return delete_selected(loader, NULL, kind, outcome, error);
}

bool store_load(store_loader *loader, const indexed_record *indexed, store_outcome *outcome,
                GError **error)
{
    record *record = indexed->record;
    if (record_is_deletion(record)) {
        select_candidates(loader, indexed);
        return delete_selected(loader, is_trusted(loader, indexed) ? NULL : record, indexed->kind,
                               outcome, error);
    }
    loader->balance.without_id_field += loader->options.id_field && !indexed->has_chosen_id;
    same_bytes same;
    if (!key_filter_expect_record(&loader->store->keys, loader->store->db, loader->last_earlier_id,
                                  error) ||
        !same_bytes_find(loader->store, &record->original, indexed->digest, &same, error))
        return false;
    gint64 id = same.id;
    *outcome = !id ? STORED_NEW : same.is_read_alike ? STORED_UNCHANGED : STORED_REPLACED;
    if (!id && !find_other_version(loader, indexed, &id, outcome, error))
        return false;
    if (*outcome == STORED_REPLACED)
        same_bytes_forget(loader->finder, id);
    if (id)
        note_listed(loader, id);
    loader->balance.after[indexed->kind] += !id;
    return *outcome == STORED_UNCHANGED || *outcome == STORED_OUTDATED ||
           items_put_loaded(loader->store, indexed, id, error);
}

bool store_count_stray_holdings(store *store, gint64 *count, GError **error)
{
    return db_one_number(store->db,
                         "SELECT count(*) FROM kinds AS h WHERE kind = 2 AND NOT EXISTS (SELECT 1"
                         " FROM kinds WHERE kind = 0 AND control_number = h.control_number)",
                         count, error);
}
