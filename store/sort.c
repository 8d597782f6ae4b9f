/* Sorting a store's hits by their filing values. */
#include "base/compare.h"
#include "store/handle.h"
#include "store/searching.h"
#include "store/select.h"

#include <string.h>

typedef struct {
    gint64 id; /* It comes first, for compare_int64(). */
    char *key;
} sortable_hit;

static int by_key(const void *a, const void *b)
{
    int order = strcmp(((const sortable_hit *)a)->key, ((const sortable_hit *)b)->key);
    return order ? order : compare_int64(a, b);
}

static int by_key_then_latest(const void *a, const void *b)
{
    int order = strcmp(((const sortable_hit *)a)->key, ((const sortable_hit *)b)->key);
    return order ? order : compare_int64(b, a);
}

static void clear_sortable_hit(void *each)
{
    g_free(((sortable_hit *)each)->key);
}

bool store_sort(store *store, const sort_order *order, GArray *hits, diag **problem, GError **error)
{
    db *db = store->db;
    g_autoptr(sorter) keys = sorter_new(order);
    g_autoptr(GArray) all = g_array_sized_new(false, false, sizeof(sortable_hit), hits->len);
    g_array_set_clear_func(all, clear_sortable_hit);
    for (size_t at = 0; at < hits->len && !*problem; at += STORE_FETCH_LIMIT) {
        select_among(db, "SELECT title, creator, date, id FROM filing WHERE id",
                     &g_array_index(hits, gint64, at), hits->len - at);
        size_t rows = 0;
        for (; db_next(db); rows++) {
            filing filed = {0};
            for (filing_field field = 0; field < FILING_FIELDS; field++)
                filed.values[field] = db_text(db, field);
            sortable_hit each = {db_number(db, FILING_FIELDS), sorter_key(keys, &filed, problem)};
            if (each.key)
                g_array_append_val(all, each);
        }
        if (rows != MIN(hits->len - at, STORE_FETCH_LIMIT))
            db_note_damage(db, "\"filing\" lacks a record that the index has");
        if (!db_finish(db, error))
            return false;
    }
    /* Of the books of one year, those that were stored last count as the newest. */
    bool is_newest_first = order->keys[0].field == FILE_BY_DATE && order->keys[0].descending;
    g_array_sort(all, is_newest_first ? by_key_then_latest : by_key);
    g_array_set_size(hits, all->len);
    for (guint i = 0; i < all->len; i++)
        g_array_index(hits, gint64, i) = g_array_index(all, sortable_hit, i).id;
    return true;
}
