#include "store/sort.h"

#include "store/store.h"

#include <string.h>

typedef struct {
    gint64 id;
    char *key;
} keyed;

static int by_id(const keyed *a, const keyed *b)
{
    return (a->id > b->id) - (a->id < b->id);
}

static int by_key(const void *a, const void *b)
{
    int order = strcmp(((const keyed *)a)->key, ((const keyed *)b)->key);
    return order ? order : by_id(a, b);
}

static int by_key_then_latest(const void *a, const void *b)
{
    int order = strcmp(((const keyed *)a)->key, ((const keyed *)b)->key);
    return order ? order : by_id(b, a);
}

static void clear_keyed(void *each)
{
    g_free(((keyed *)each)->key);
}

bool store_sort(db *db, const sort_order *order, GArray *ids, diag **problem, GError **error)
{
    g_autoptr(sorter) keys = sorter_new(order);
    g_autoptr(GArray) all = g_array_sized_new(false, false, sizeof(keyed), ids->len);
    g_array_set_clear_func(all, clear_keyed);
    for (size_t at = 0; at < ids->len && !*problem; at += STORE_CHUNK) {
        store_select_among(db, "SELECT title, creator, date, id FROM filing WHERE id",
                           &g_array_index(ids, gint64, at), ids->len - at);
        size_t rows = 0;
        for (; db_next(db); rows++) {
            filing under = {0};
            for (filing_field field = 0; field < FILING_FIELDS; field++)
                under.values[field] = db_text(db, field);
            keyed each = {db_number(db, FILING_FIELDS), sorter_key(keys, &under, problem)};
            if (each.key)
                g_array_append_val(all, each);
        }
        if (rows != MIN(ids->len - at, STORE_CHUNK))
            db_note_damage(db, "\"filing\" lacks a record that the index has");
        if (!db_finish(db, error))
            return false;
    }
    /* Among books of one year, the newest are those that came last. */
    bool is_newest_first = order->keys[0].field == FILE_BY_DATE && order->keys[0].descending;
    g_array_sort(all, is_newest_first ? by_key_then_latest : by_key);
    g_array_set_size(ids, all->len);
    for (guint i = 0; i < all->len; i++)
        g_array_index(ids, gint64, i) = g_array_index(all, keyed, i).id;
    return true;
}
