/* The subjects of described and crawled documents, for the subject directory. */
#include "store/describing.h"
#include "store/handle.h"
#include "store/id_sets.h"
#include "store/record_rows.h"
#include "store/searching.h"
#include "store/select.h"

GArray *store_list_document_digests(store *store, GError **error)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(document_digest));
    db_start(store->db, "SELECT id, digest FROM documents JOIN records ON id = record", NULL, 0);
    while (db_next(store->db))
        g_array_append_vals(
            all, &(document_digest){db_number(store->db, 0), db_number(store->db, 1)}, 1);
    g_array_sort(all, compare_int64);
    return db_finish(store->db, error) ? g_steal_pointer(&all) : NULL;
}

bool store_has_only_documents(store *store, bool *has_only, GError **error)
{
    db_start(store->db,
             "SELECT 1 FROM kinds WHERE kind = 0 AND NOT EXISTS"
             " (SELECT 1 FROM documents WHERE record = kinds.id) LIMIT 1",
             NULL, 0);
    *has_only = !db_next(store->db);
    return db_finish(store->db, error);
}

bool store_read_subjects(store *store, const gint64 *numbers, size_t count, store_subjects_fn *take,
                         void *context, GError **error)
{
    for (size_t at = 0; at < count; at += STORE_FETCH_LIMIT) {
        select_among(store->db, "SELECT " ORIGINAL_COLUMNS ", id FROM records WHERE id",
                     numbers + at, count - at);
        while (db_next(store->db)) {
            g_autoptr(record) each = record_in_row(store->db, NULL);
            if (each)
                take(context, db_number(store->db, ORIGINAL_COLUMN_COUNT),
                     record_dc(each)->values[DC_SUBJECT]);
        }
        if (!db_finish(store->db, error))
            return false;
    }
    return true;
}
