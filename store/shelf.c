#include "store/shelf.h"

#include "store/id_sets.h"
#include "store/searching.h"

bool store_indexes_shelf(store *store, const holding_rule *map, bool *does, GError **error)
{
    bool has_holdings_records = false;
    bool is_known = store_has_kind(store, KIND_HOLDINGS, &has_holdings_records, error);
    *does = !map && !has_holdings_records;
    return is_known;
}

/* It clears the hit. */
static bool is_on_shelf(store_hit *hit, const holding_rule *map)
{
    g_autoptr(GArray) copies = hit->holdings;
    g_autoptr(record) book =
        !copies && hit->original.bytes ? record_read(&hit->original, NULL) : NULL;
    if (book)
        record_add_holdings(book, map, &copies);
    record_original_clear(&hit->original);
    return holdings_any_available(copies);
}

GArray *shelf_keep_available(store *store, GArray *books, const holding_rule *map, GError **error)
{
    g_autoptr(GArray) all = books;
    g_autoptr(GArray) kept = ids_new();
    bool is_read = all;
    for (size_t at = 0; is_read && at < all->len; at += STORE_FETCH_LIMIT) {
        store_hit hits[STORE_FETCH_LIMIT] = {0};
        const gint64 *numbers = &g_array_index(all, gint64, at);
        size_t count = MIN(all->len - at, STORE_FETCH_LIMIT);
        is_read = store_fetch(store, numbers, count, map, hits, error);
        for (size_t i = 0; i < count; i++)
            if (is_on_shelf(&hits[i], map))
                g_array_append_val(kept, numbers[i]);
    }
    return is_read ? g_steal_pointer(&kept) : NULL;
}
