#include "store/id_sets.h"

GArray *ids_new(void)
{
    return g_array_new(false, false, sizeof(gint64));
}

int compare_ids(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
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
    g_array_sort(ids, compare_ids);
    size_t kept = 1;
    for (size_t i = 1; i < ids->len; i++)
        if (all[i] != all[kept - 1])
            all[kept++] = all[i];
    return g_array_set_size(ids, kept);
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

size_t ids_merge(gint64 *result, const gint64 *left, size_t left_count, cql_operator op,
                 const gint64 *right, size_t right_count)
{
    size_t kept = 0;
    size_t i = 0;
    size_t j = 0;
    while (i < left_count && j < right_count) {
        bool is_left = left[i] <= right[j];
        bool is_right = right[j] <= left[i];
        result[kept] = MIN(left[i], right[j]);
        kept += op == CQL_OR || (is_left && is_right == (op == CQL_AND));
        i += is_left;
        j += is_right;
    }
    while (op != CQL_AND && i < left_count)
        result[kept++] = left[i++];
    while (op == CQL_OR && j < right_count)
        result[kept++] = right[j++];
    return kept;
}

GArray *ids_combine(GArray *left, cql_operator op, GArray *right)
{
    g_autoptr(GArray) first = left;
    g_autoptr(GArray) second = right;
    GArray *result = g_array_set_size(ids_new(), first->len + (op == CQL_OR ? second->len : 0));
    return g_array_set_size(result, ids_merge((gint64 *)result->data, (gint64 *)first->data,
                                              first->len, op, (gint64 *)second->data, second->len));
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
 * many.
 */
GArray *ids_keep_lowest(GArray *ids, size_t count)
{
    gint64 *all = (gint64 *)ids->data;
    gint64 bound = G_MAXINT64;
    size_t kept = 0;
    for (size_t i = 0; i < ids->len && count > 0; i++) {
        if (all[i] < bound)
            all[kept++] = all[i];
        if (kept == 2 * count) {
            qsort(all, kept, sizeof *all, compare_ids);
            bound = all[kept = count];
        }
    }
    return g_array_set_size(ids_put_in_order(g_array_set_size(ids, kept)), MIN(kept, count));
}
