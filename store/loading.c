#include "store/loading.h"

#include "records/match/revision.h"
#include "store/store.h"

/* The limit keeps a file in which all records have one id from taking quadratic time. */
#define MOST_NAMESAKES 16

static void find_namesakes(db *db, record *record)
{
    db_query(db,
             "SELECT " STORE_ORIGINAL ", id FROM records WHERE own_id = ?1 AND origin IS NULL"
             " AND (agency IN (?2, '') OR ?2 = '') ORDER BY id LIMIT " G_STRINGIFY(MOST_NAMESAKES),
             DB_TEXT(record_id(record)), DB_TEXT(record_agency(record)));
}

store_loading store_loading_new(store_writer *writer)
{
    return (store_loading){writer, writer->db, writer->last_id, g_hash_table_new(NULL, NULL)};
}

void store_loading_clear(store_loading *loading)
{
    g_hash_table_unref(loading->revisited);
}

/* The same bytes under another charset or syntax replace what was misread before. */
static bool find_copy(store_loading *self, record *record, gint64 digest, gint64 *id,
                      store_outcome *outcome, GError **error)
{
    const record_original *original = &record->original;
    db_query(self->db,
             "SELECT id, charset, format FROM records WHERE digest = ?1 AND data = ?2 AND origin "
             "IS NULL",
             DB_NUMBER(digest), store_bytes(record));
    if (db_next(self->db)) {
        *id = db_number(self->db, 0);
        bool same =
            (!original->charset || g_strcmp0(db_text(self->db, 1), original->charset) == 0) &&
            (!original->format->syntax ||
             g_strcmp0(db_text(self->db, 2), original->format->name) == 0);
        *outcome = same ? STORED_ALREADY : STORED_OVER;
    }
    return db_finish(self->db, error);
}

static record *read_row(db *db)
{
    record_original original = store_original(db);
    record *stored = record_read(&original, NULL);
    record_original_clear(&original);
    return stored;
}

/* Within one file, only a stamp of another time shows two records to be versions of one. */
static store_outcome outcome_beside(db *db, record *incoming, bool is_of_this_file,
                                    bool *is_likeliest)
{
    static const store_outcome outcomes[] = {[REVISION_NONE] = STORED_BESIDE,
                                             [REVISION_LATER] = STORED_OVER,
                                             [REVISION_EARLIER] = STORED_LATER};
    g_autoptr(record) stored = read_row(db);
    if (!stored || (is_of_this_file && !record_is_other_version(incoming, stored)))
        return STORED_BESIDE;
    revision found = record_revision(incoming, stored, is_likeliest);
    return is_of_this_file && !*is_likeliest ? STORED_BESIDE : outcomes[found];
}

static bool find_earlier_self(store_loading *self, record *record, gint64 *id,
                              store_outcome *outcome, GError **error)
{
    find_namesakes(self->db, record);
    for (bool is_likeliest = false; !is_likeliest && db_next(self->db);) {
        gint64 candidate = db_number(self->db, STORE_ORIGINAL_COLUMNS);
        bool is_of_this_file = candidate > self->earlier_rows ||
                               g_hash_table_contains(self->revisited, GSIZE_TO_POINTER(candidate));
        store_outcome found = outcome_beside(self->db, record, is_of_this_file, &is_likeliest);
        if (!*id || is_likeliest) {
            *outcome = found;
            *id = found == STORED_BESIDE ? 0 : candidate;
        }
    }
    return db_finish(self->db, error);
}

static bool apply_deletion(store_loading *self, record *deletion, store_outcome *outcome,
                           GError **error)
{
    gint64 id = 0;
    int namesakes = 0;
    int named = 0;
    find_namesakes(self->db, deletion);
    for (; db_next(self->db); namesakes++) {
        g_autoptr(record) stored = read_row(self->db);
        if (stored && record_deletes(deletion, stored) && named++ == 0)
            id = db_number(self->db, STORE_ORIGINAL_COLUMNS);
    }
    *outcome = named > 1 || namesakes == MOST_NAMESAKES ? STORED_SEVERAL_TO_DELETE
               : named == 1                             ? STORED_DELETED
                                                        : STORED_NONE_TO_DELETE;
    return db_finish(self->db, error) &&
           (*outcome != STORED_DELETED ||
            items_delete(self->writer, &(item_key){.record = id}, NULL, error));
}

bool store_load(store_loading *loading, const store_entry *entry, store_outcome *outcome,
                GError **error)
{
    record *record = entry->record;
    if (record_is_deletion(record))
        return apply_deletion(loading, record, outcome, error);
    gint64 id = 0;
    *outcome = STORED_NEW;
    if (!find_copy(loading, record, entry->digest, &id, outcome, error) ||
        (!id && !find_earlier_self(loading, record, &id, outcome, error)))
        return false;
    if (id)
        g_hash_table_add(loading->revisited, GSIZE_TO_POINTER(id));
    return *outcome == STORED_ALREADY || *outcome == STORED_LATER ||
           items_put_loaded(loading->writer, entry, id, error);
}
