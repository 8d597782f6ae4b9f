/* Deciding whether a record from a file is new, is a version of a stored record, or deletes one. */
#include "records/match/revision.h"
#include "store/handle.h"
#include "store/items.h"

/* The limit keeps a file in which all records have one id from taking quadratic time. */
#define MOST_WITH_SAME_ID 16

static void select_same_id(db *db, record *record)
{
    db_query(
        db,
        "SELECT " ORIGINAL_COLUMNS ", id FROM records WHERE own_id = ?1 AND origin IS NULL"
        " AND (agency IN (?2, '') OR ?2 = '') ORDER BY id LIMIT " G_STRINGIFY(MOST_WITH_SAME_ID),
        DB_TEXT(record_id(record)), DB_TEXT(record_agency(record)));
}

void store_begin_file(store *store)
{
    store->last_id_before_file = store->last_id;
    g_hash_table_remove_all(store->seen_in_file);
}

bool store_is_unused(const store *store)
{
    return store->last_id == 0;
}

/* If the same bytes are loaded again with another charset or syntax, they were misread before, and
 * the record is replaced. */
static bool find_same_bytes(store *self, record *record, gint64 digest, gint64 *id,
                            store_outcome *outcome, GError **error)
{
    const record_original *original = &record->original;
    db_query(self->db,
             "SELECT id, charset, format FROM records WHERE digest = ?1 AND data = ?2 AND origin "
             "IS NULL",
             DB_NUMBER(digest), record_bytes_value(record));
    if (db_next(self->db)) {
        *id = db_number(self->db, 0);
        bool same =
            (!original->charset || g_strcmp0(db_text(self->db, 1), original->charset) == 0) &&
            (!original->format->syntax ||
             g_strcmp0(db_text(self->db, 2), original->format->name) == 0);
        *outcome = same ? STORED_UNCHANGED : STORED_REPLACED;
    }
    return db_finish(self->db, error);
}

/* Compares the incoming record with the stored one in the current row, which has the same id. If
 * both came from one file, they count as versions of one record only if their times of last change
 * differ. */
static store_outcome compare_with_row(db *db, record *incoming, bool is_of_this_file,
                                      bool *is_likeliest)
{
    static const store_outcome outcomes[] = {[REVISION_NONE] = STORED_SAME_ID,
                                             [REVISION_LATER] = STORED_REPLACED,
                                             [REVISION_EARLIER] = STORED_OUTDATED};
    g_autoptr(record) stored = record_in_row(db, NULL);
    if (!stored || (is_of_this_file && !record_is_other_version(incoming, stored)))
        return STORED_SAME_ID;
    revision found = record_revision(incoming, stored, is_likeliest);
    return is_of_this_file && !*is_likeliest ? STORED_SAME_ID : outcomes[found];
}

/* Looks among the records with the same id. The first that is a version of this one is chosen,
 * unless record_revision() finds a later one to be the likeliest. `*id` stays 0 if none is a
 * version. */
static bool find_other_version(store *self, record *record, gint64 *id, store_outcome *outcome,
                               GError **error)
{
    select_same_id(self->db, record);
    for (bool is_likeliest = false; !is_likeliest && db_next(self->db);) {
        gint64 candidate = db_number(self->db, ORIGINAL_COLUMN_COUNT);
        bool is_of_this_file =
            candidate > self->last_id_before_file ||
            g_hash_table_contains(self->seen_in_file, GSIZE_TO_POINTER(candidate));
        store_outcome found = compare_with_row(self->db, record, is_of_this_file, &is_likeliest);
        if (!*id || is_likeliest) {
            *outcome = found;
            *id = found == STORED_SAME_ID ? 0 : candidate;
        }
    }
    return db_finish(self->db, error);
}

/* It deletes only if exactly one record fits. With as many candidates as the limit, there may be
 * more that were not seen. */
static bool apply_deletion(store *self, record *deletion, store_outcome *outcome, GError **error)
{
    gint64 id = 0;
    int candidates = 0;
    int matches = 0;
    select_same_id(self->db, deletion);
    for (; db_next(self->db); candidates++) {
        g_autoptr(record) stored = record_in_row(self->db, NULL);
        if (stored && record_deletes(deletion, stored) && matches++ == 0)
            id = db_number(self->db, ORIGINAL_COLUMN_COUNT);
    }
    *outcome = matches > 1 || candidates == MOST_WITH_SAME_ID ? STORED_SEVERAL_TO_DELETE
               : matches == 1                                 ? STORED_DELETED
                                                              : STORED_NONE_TO_DELETE;
    return db_finish(self->db, error) &&
           (*outcome != STORED_DELETED ||
            store_delete_item(self, &(store_item_key){.record = id}, NULL, error));
}

bool store_load(store *store, const indexed_record *indexed, store_outcome *outcome, GError **error)
{
    record *record = indexed->record;
    if (record_is_deletion(record))
        return apply_deletion(store, record, outcome, error);
    gint64 id = 0;
    *outcome = STORED_NEW;
    if (!find_same_bytes(store, record, indexed->digest, &id, outcome, error) ||
        (!id && !find_other_version(store, record, &id, outcome, error)))
        return false;
    if (id)
        g_hash_table_add(store->seen_in_file, GSIZE_TO_POINTER(id));
    return *outcome == STORED_UNCHANGED || *outcome == STORED_OUTDATED ||
           items_put_loaded(store, indexed, id, error);
}
