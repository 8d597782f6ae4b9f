#include "store/row_set.h"

#include "base/for_each.h"

/* If one list is this many times as long as the other, it is searched and not read through. */
enum { MUCH_LONGER = 16 };

/* It is followed by its items: a guint64 for each 64 rows, or a guint32 for each row. */
struct row_set {
    bool is_bitmap;
    size_t length;
};

static guint64 *bits_of(const row_set *bitmap)
{
    return (guint64 *)(bitmap + 1);
}

static guint32 *rows_of(const row_set *list)
{
    return (guint32 *)(list + 1);
}

static row_set *new_set(bool is_bitmap, size_t length)
{
    row_set *self = g_atomic_rc_box_alloc(sizeof *self +
                                          length * (is_bitmap ? sizeof(guint64) : sizeof(guint32)));
    *self = (row_set){is_bitmap, length};
    return self;
}

static guint64 bit_of(guint64 row)
{
    return (guint64)1 << row % 64;
}

/* The compiler's own would call a function, unless it were told that the processor is new enough.
 */
static size_t count_bits(guint64 bits)
{
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56;
}

row_set *row_set_empty(void)
{
    return new_set(false, 0);
}

row_set *row_set_of(const gint64 *ids, size_t count)
{
    size_t first = ids_count_below(ids, count, 0);
    size_t end = ids_count_below(ids, count, G_MAXINT32);
    if (first == end)
        return row_set_empty();
    size_t words = (size_t)ids[end - 1] / 64 + 1;
    bool is_bitmap = 2 * words < end - first;
    row_set *self = new_set(is_bitmap, is_bitmap ? words : end - first);
    if (is_bitmap)
        memset(bits_of(self), 0, words * sizeof(guint64));
    for (size_t i = first; i < end; i++) {
        if (is_bitmap)
            bits_of(self)[(size_t)ids[i] / 64] |= bit_of(ids[i]);
        else
            rows_of(self)[i - first] = ids[i];
    }
    return self;
}

row_set *row_set_take(GArray *ids)
{
    g_autoptr(GArray) owned = ids;
    return owned ? row_set_of((gint64 *)owned->data, owned->len) : NULL;
}

bool row_set_is_empty(const row_set *set)
{
    for (size_t i = 0; i < set->length; i++)
        if (!set->is_bitmap || bits_of(set)[i])
            return false;
    return true;
}

size_t row_set_count(const row_set *set)
{
    size_t count = set->is_bitmap ? 0 : set->length;
    for (size_t i = 0; set->is_bitmap && i < set->length; i++)
        count += count_bits(bits_of(set)[i]);
    return count;
}

gint64 row_set_first(const row_set *set)
{
    if (!set->is_bitmap)
        return rows_of(set)[0];
    gint64 word = 0;
    while (!bits_of(set)[word])
        word++;
    return 64 * word + __builtin_ctzll(bits_of(set)[word]);
}

GArray *row_set_list(const row_set *set)
{
    if (!set)
        return NULL;
    GArray *ids = g_array_set_size(ids_new(), row_set_count(set));
    if (set->is_bitmap)
        ids_of_bits((gint64 *)ids->data, bits_of(set), set->length);
    for (size_t i = 0; !set->is_bitmap && i < set->length; i++)
        g_array_index(ids, gint64, i) = rows_of(set)[i];
    return ids;
}

static bool has(const row_set *set, guint64 row)
{
    if (set->is_bitmap)
        return row / 64 < set->length && bits_of(set)[row / 64] & bit_of(row);
    const guint32 *first = rows_of(set);
    for (size_t rest = set->length; rest > 1; rest -= rest / 2)
        first += first[rest / 2] <= row ? rest / 2 : 0;
    return set->length > 0 && *first == row;
}

/* ---- Matching ---- */

static size_t match_in_bitmap(const row_set *set, row_set_cursor *cursor, const gint64 *ids,
                              size_t count, row_match *matches)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        guint64 row = ids[i];
        if (!has(set, row))
            continue;
        for (; cursor->item < row / 64; cursor->item++)
            cursor->passed += count_bits(bits_of(set)[cursor->item]);
        matches[found++] =
            (row_match){cursor->passed + count_bits(bits_of(set)[row / 64] & (bit_of(row) - 1)), i};
    }
    return found;
}

size_t row_set_match(const row_set *set, row_set_cursor *cursor, const gint64 *ids, size_t count,
                     row_match *matches)
{
    if (set->is_bitmap)
        return match_in_bitmap(set, cursor, ids, count, matches);
    size_t found = 0;
    size_t at = cursor->item;
    for (size_t i = 0; i < count && at < set->length;) {
        gint64 own = rows_of(set)[at];
        gint64 other = ids[i];
        matches[found] = (row_match){at, i};
        found += own == other;
        at += own <= other;
        i += other <= own;
    }
    cursor->item = at;
    return found;
}

/* ---- Combining sets that are not empty ---- */

/* Keeps those of the list that the other set has, or else those that it lacks. */
static row_set *filter(const row_set *list, const row_set *other, bool has_them)
{
    row_set *kept = new_set(false, list->length);
    size_t count = 0;
    FOR_EACH_IN (const guint32, each, rows_of(list), list->length) {
        rows_of(kept)[count] = *each;
        count += has(other, *each) == has_them;
    }
    kept->length = count;
    return kept;
}

static row_set *merge_lists(const row_set *left, cql_operator op, const row_set *right)
{
    row_set *merged = new_set(false, left->length + (op == CQL_OR ? right->length : 0));
    guint32 *out = rows_of(merged);
    const guint32 *one = rows_of(left);
    const guint32 *other = rows_of(right);
    const guint32 *ends[] = {one + left->length, other + right->length};
    while (one < ends[0] && other < ends[1]) {
        bool is_left = *one <= *other;
        bool is_right = *other <= *one;
        *out = MIN(*one, *other);
        out += op == CQL_OR || (is_left && is_right == (op == CQL_AND));
        one += is_left;
        other += is_right;
    }
    if (op != CQL_AND)
        out = mempcpy(out, one, (ends[0] - one) * sizeof *one);
    if (op == CQL_OR)
        out = mempcpy(out, other, (ends[1] - other) * sizeof *other);
    merged->length = out - rows_of(merged);
    return merged;
}

static void change_by_list(row_set *bitmap, cql_operator op, const row_set *list)
{
    FOR_EACH_IN (const guint32, row, rows_of(list), list->length) {
        if (op == CQL_OR)
            bits_of(bitmap)[*row / 64] |= bit_of(*row);
        else if (*row / 64 < bitmap->length)
            bits_of(bitmap)[*row / 64] &= ~bit_of(*row);
    }
}

static void change_by_bitmap(row_set *bitmap, cql_operator op, const row_set *other)
{
    size_t shared = MIN(bitmap->length, other->length);
    guint64 flipped = op == CQL_NOT ? G_MAXUINT64 : 0;
    for (size_t i = 0; op == CQL_OR && i < shared; i++)
        bits_of(bitmap)[i] |= bits_of(other)[i];
    for (size_t i = 0; op != CQL_OR && i < shared; i++)
        bits_of(bitmap)[i] &= bits_of(other)[i] ^ flipped;
}

/* `left` is a bitmap. For CQL_AND, so is `right`. */
static row_set *change_bitmap(const row_set *left, cql_operator op, const row_set *right)
{
    size_t reach = right->is_bitmap ? right->length : rows_of(right)[right->length - 1] / 64 + 1;
    row_set *self = new_set(true, op == CQL_OR    ? MAX(left->length, reach)
                                  : op == CQL_AND ? MIN(left->length, reach)
                                                  : left->length);
    size_t copied = MIN(left->length, self->length);
    memcpy(bits_of(self), bits_of(left), copied * sizeof(guint64));
    memset(bits_of(self) + copied, 0, (self->length - copied) * sizeof(guint64));
    (right->is_bitmap ? change_by_bitmap : change_by_list)(self, op, right);
    return self;
}

static row_set *combine(const row_set *left, cql_operator op, const row_set *right)
{
    bool is_left_less = !left->is_bitmap && (right->is_bitmap || left->length <= right->length);
    const row_set *lesser = is_left_less || op == CQL_NOT ? left : right;
    const row_set *greater = lesser == left ? right : left;
    if (op != CQL_OR && !lesser->is_bitmap &&
        (greater->is_bitmap || greater->length > MUCH_LONGER * lesser->length))
        return filter(lesser, greater, op == CQL_AND);
    if (!left->is_bitmap && !right->is_bitmap)
        return merge_lists(left, op, right);
    return op == CQL_NOT ? change_bitmap(left, op, right) : change_bitmap(greater, op, lesser);
}

row_set *row_set_combine(row_set *left, cql_operator op, row_set *right)
{
    g_autoptr(row_set) first = left;
    g_autoptr(row_set) second = right;
    if (!first || !second)
        return NULL;
    if (row_set_is_empty(first))
        return row_set_ref(op == CQL_OR ? second : first);
    if (row_set_is_empty(second))
        return row_set_ref(op == CQL_AND ? second : first);
    return combine(first, op, second);
}
