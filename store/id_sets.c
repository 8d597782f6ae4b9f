#include "store/id_sets.h"

#include <stdbool.h>

GArray *ids_new(void)
{
    return g_array_new(false, false, sizeof(gint64));
}

static bool is_in_order(const gint64 *ids, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (ids[i - 1] >= ids[i])
            return false;
    return true;
}

/* Whether a bitmap of them would be no larger than they are. */
static bool are_dense(const gint64 *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((guint64)ids[i] >= MIN(64 * count, G_MAXUINT32))
            return false;
    return true;
}

size_t ids_of_bits(gint64 *ids, const guint64 *bits, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        for (guint64 rest = bits[i]; rest; rest &= rest - 1)
            ids[count++] = (gint64)(64 * i + __builtin_ctzll(rest));
    return count;
}

static GArray *put_dense_in_order(GArray *ids)
{
    gint64 *all = (gint64 *)ids->data;
    g_autofree guint64 *bits = g_new0(guint64, ids->len);
    for (size_t i = 0; i < ids->len; i++)
        bits[all[i] / 64] |= (guint64)1 << all[i] % 64;
    return g_array_set_size(ids, ids_of_bits(all, bits, ids->len));
}

GArray *ids_put_in_order(GArray *ids)
{
    gint64 *all = (gint64 *)ids->data;
    if (is_in_order(all, ids->len))
        return ids;
    if (are_dense(all, ids->len))
        return put_dense_in_order(ids);
    g_array_sort(ids, compare_int64);
    size_t kept = 1;
    for (size_t i = 1; i < ids->len; i++)
        if (all[i] != all[kept - 1])
            all[kept++] = all[i];
    return g_array_set_size(ids, kept);
}

void ids_limit_repeats(GArray *ids, size_t *different)
{
    enum { MANY = 1024 * 1024 };
    if (ids->len > MAX(MANY, 2 * *different))
        *different = ids_put_in_order(ids)->len;
}

size_t ids_count_below(const gint64 *ids, size_t count, gint64 bound)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (ids[middle] < bound)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

char *ids_as_array(const gint64 *ids, size_t count)
{
    GString *out = g_string_new("{");
    for (size_t i = 0; i < count; i++) {
        char number[32];
        g_snprintf(number, sizeof number, "%s%" G_GINT64_FORMAT, i ? "," : "", ids[i]);
        g_string_append(out, number);
    }
    return g_string_free(g_string_append_c(out, '}'), false);
}

/* The numbers below the lowest `count` so far are collected, and cut back when they are twice as
 * many. */
GArray *ids_lowest(const GArray *ids, size_t count)
{
    GArray *lowest = g_array_set_size(ids_new(), MIN(ids->len, 2 * count));
    gint64 *all = (gint64 *)lowest->data;
    gint64 bound = G_MAXINT64;
    size_t kept = 0;
    for (size_t i = 0; i < ids->len && count > 0; i++) {
        if (g_array_index(ids, gint64, i) < bound)
            all[kept++] = g_array_index(ids, gint64, i);
        if (kept == 2 * count) {
            qsort(all, kept, sizeof *all, compare_int64);
            bound = all[kept = count];
        }
    }
    return g_array_set_size(ids_put_in_order(g_array_set_size(lowest, kept)), MIN(kept, count));
}
