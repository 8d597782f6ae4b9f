#include "store/same_bytes.h"

#include "store/handle.h"
#include "store/id_sets.h"
#include "store/packed_record.h"
#include "store/record_rows.h"
#include "store/select.h"

static bool is_read_alike(const record_original *original, const char *charset, const char *format)
{
    return (!original->charset || g_strcmp0(charset, original->charset) == 0) &&
           (!original->format->syntax || g_strcmp0(format, original->format->name) == 0);
}

bool same_bytes_find(store *store, const record_original *original, gint64 digest,
                     same_bytes *found, GError **error)
{
    *found = (same_bytes){0};
    if (!key_filter_may_have(&store->keys, digest))
        return true;
    db *db = store->db;
    db_query(db,
             "SELECT id, charset, format, data FROM records WHERE digest = ?1 AND origin IS NULL",
             DB_NUMBER(digest));
    while (!found->id && db_next(db)) {
        g_autoptr(GBytes) bytes = packed_record_read(db_bytes_value(db, 3));
        if (bytes && g_bytes_equal(bytes, original->bytes))
            *found = (same_bytes){db_number(db, 0),
                                  is_read_alike(original, db_text(db, 1), db_text(db, 2))};
    }
    return db_finish(db, error);
}

/* ---- Many at a time ---- */

typedef struct {
    gint64 id;
    gint64 digest;
    const char *charset;
    const char *format;
    GBytes *bytes;
} fetched_row;

struct same_bytes_finder {
    db *db;
    GArray *digests; /* The set of those that the store had. */
    GAsyncQueue
        *expected;  /* Pointers into `digests`, for the records that are yet to be fetched. */
    size_t unasked; /* How many of the expected records `fetched` has yet to answer for. */
    GArray *fetched;
};

static void clear_fetched_row(void *row)
{
    g_bytes_unref(((fetched_row *)row)->bytes);
}

same_bytes_finder *same_bytes_finder_new(db *db, GError **error)
{
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    GArray *digests = select_ids(db, sql, "SELECT digest AS id FROM records", error);
    if (!digests)
        return NULL;
    same_bytes_finder *self = g_new(same_bytes_finder, 1);
    *self = (same_bytes_finder){db, digests, g_async_queue_new(), 0,
                                g_array_new(false, false, sizeof(fetched_row))};
    g_array_set_clear_func(self->fetched, clear_fetched_row);
    return self;
}

void same_bytes_finder_free(same_bytes_finder *finder)
{
    g_array_unref(finder->fetched);
    g_async_queue_unref(finder->expected);
    g_array_unref(finder->digests);
    g_free(finder);
}

bool same_bytes_expect(same_bytes_finder *finder, const record_original *original, gint64 *digest)
{
    if (finder->digests->len == 0)
        return false;
    *digest = original_digest(original);
    guint index;
    if (!g_array_binary_search(finder->digests, digest, compare_int64, &index))
        return false;
    g_async_queue_push(finder->expected, &g_array_index(finder->digests, gint64, index));
    return true;
}

static bool fetch_expected(same_bytes_finder *self, GError **error)
{
    enum { MOST_AT_ONCE = 64 };
    gint64 digests[MOST_AT_ONCE];
    for (const gint64 *next;
         self->unasked < MOST_AT_ONCE && (next = g_async_queue_try_pop(self->expected));)
        digests[self->unasked++] = *next;
    g_array_set_size(self->fetched, 0);
    db *db = self->db;
    select_among(
        db, "SELECT id, digest, charset, format, data FROM records WHERE origin IS NULL AND digest",
        digests, self->unasked);
    while (db_next(db)) {
        fetched_row row = {db_number(db, 0), db_number(db, 1), g_intern_string(db_text(db, 2)),
                           g_intern_string(db_text(db, 3)),
                           packed_record_read(db_bytes_value(db, 4))};
        if (row.bytes)
            g_array_append_val(self->fetched, row);
    }
    return db_finish(db, error);
}

bool same_bytes_find_expected(same_bytes_finder *finder, const record_original *original,
                              gint64 digest, same_bytes *found, GError **error)
{
    if (finder->unasked == 0 && !fetch_expected(finder, error))
        return false;
    finder->unasked--;
    *found = (same_bytes){0};
    for (guint i = 0; i < finder->fetched->len && !found->id; i++) {
        const fetched_row *row = &g_array_index(finder->fetched, fetched_row, i);
        if (row->id && row->digest == digest && g_bytes_equal(row->bytes, original->bytes))
            *found = (same_bytes){row->id, is_read_alike(original, row->charset, row->format)};
    }
    return true;
}

void same_bytes_forget(same_bytes_finder *finder, gint64 id)
{
    for (guint i = 0; finder && i < finder->fetched->len; i++)
        if (g_array_index(finder->fetched, fetched_row, i).id == id)
            g_array_index(finder->fetched, fetched_row, i).id = 0;
}
