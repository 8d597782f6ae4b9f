#include "store/row_set.h"

#include "base/for_each.h"

/* If one list is this many times as long as the other, it is searched and not read through. */
enum { MUCH_LONGER = 16 };

struct row_set {
    bool is_bitmap;
    size_t count;  /* It may be 0 for a bitmap that has not been counted. */
    size_t length; /* Of `items`. */
    guint64 items[];
};

static row_set *new_set(bool is_bitmap, size_t length)
{
    row_set *self = g_atomic_rc_box_alloc(sizeof *self + length * sizeof *self->items);
    *self = (row_set){is_bitmap, 0, length};
    return self;
}

static const gint64 *ids_of(const row_set *list)
{
    return (const gint64 *)list->items;
}

static void set_bits(row_set *bitmap, const gint64 *ids, size_t count, bool is_set)
{
    FOR_EACH_IN (const gint64, each, ids, count) {
        guint64 id = *each;
        if (is_set)
            bitmap->items[id / 64] |= (guint64)1 << id % 64;
        else if (id / 64 < bitmap->length)
            bitmap->items[id / 64] &= ~((guint64)1 << id % 64);
    }
}

row_set *row_set_empty(void)
{
    return new_set(false, 0);
}

row_set *row_set_of(const gint64 *ids, size_t count)
{
    if (count == 0)
        return row_set_empty();
    size_t words = (guint64)ids[count - 1] / 64 + 1;
    bool is_bitmap = words < count && ids[0] >= 0;
    row_set *self = new_set(is_bitmap, is_bitmap ? words : count);
    self->count = count;
    if (is_bitmap) {
        memset(self->items, 0, words * sizeof *self->items);
        set_bits(self, ids, count, true);
    } else {
        memcpy(self->items, ids, count * sizeof *ids);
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
    for (size_t i = 0; set->is_bitmap && i < set->length; i++)
        if (set->items[i])
            return false;
    return set->count == 0;
}

size_t row_set_count(const row_set *set)
{
    size_t count = set->count;
    for (size_t i = 0; set->is_bitmap && set->count == 0 && i < set->length; i++)
        if (set->items[i])
            count += __builtin_popcountll(set->items[i]);
    return count;
}

GArray *row_set_list(const row_set *set)
{
    if (!set)
        return NULL;
    if (!set->is_bitmap)
        return g_array_append_vals(ids_new(), set->items, set->count);
    GArray *ids = g_array_set_size(ids_new(), row_set_count(set));
    ids_of_bits((gint64 *)ids->data, set->items, set->length);
    return ids;
}

/* ---- Combining ---- */

static bool has(const row_set *set, gint64 id)
{
    if (set->is_bitmap)
        return (guint64)id / 64 < set->length && set->items[id / 64] >> id % 64 & 1;
    size_t at = ids_count_below(ids_of(set), set->count, id);
    return at < set->count && ids_of(set)[at] == id;
}

/* Keeps those of the list that the other set has, or else those that it lacks. */
static row_set *filter(const row_set *list, const row_set *other, bool has_them)
{
    row_set *kept = new_set(false, list->count);
    size_t count = 0;
    FOR_EACH_IN (const gint64, each, ids_of(list), list->count) {
        kept->items[count] = *each;
        count += has(other, *each) == has_them;
    }
    kept->count = count;
    return kept;
}

static row_set *merge_lists(const row_set *left, cql_operator op, const row_set *right)
{
    row_set *merged = new_set(false, left->count + (op == CQL_OR ? right->count : 0));
    merged->count = ids_merge((gint64 *)merged->items, ids_of(left), left->count, op, ids_of(right),
                              right->count);
    return merged;
}

/* `left` is a bitmap. For CQL_AND, so is `right`. */
static row_set *change_bitmap(const row_set *left, cql_operator op, const row_set *right)
{
    size_t reach = right->is_bitmap ? right->length : right->items[right->count - 1] / 64 + 1;
    row_set *self = new_set(true, op == CQL_OR    ? MAX(left->length, reach)
                                  : op == CQL_AND ? MIN(left->length, reach)
                                                  : left->length);
    size_t copied = MIN(left->length, self->length);
    memcpy(self->items, left->items, copied * sizeof *self->items);
    memset(self->items + copied, 0, (self->length - copied) * sizeof *self->items);
    size_t shared = right->is_bitmap ? MIN(reach, self->length) : 0;
    guint64 flipped = op == CQL_NOT ? G_MAXUINT64 : 0;
    for (size_t i = 0; op == CQL_OR && i < shared; i++)
        self->items[i] |= right->items[i];
    for (size_t i = 0; op != CQL_OR && i < shared; i++)
        self->items[i] &= right->items[i] ^ flipped;
    if (!right->is_bitmap)
        set_bits(self, ids_of(right), right->count, op == CQL_OR);
    return self;
}

/* Whether a list can be put into a bitmap. A damaged index may give any number. */
static bool fits_bitmap(const row_set *set)
{
    return set->is_bitmap || (ids_of(set)[0] >= 0 && set->items[set->count - 1] <= G_MAXINT32);
}

static row_set *combine(const row_set *left, cql_operator op, const row_set *right)
{
    if (row_set_is_empty(left) || row_set_is_empty(right))
        return row_set_ref(row_set_is_empty(right) == (op == CQL_AND) && op != CQL_NOT ? right
                                                                                       : left);
    bool is_left_less = !left->is_bitmap && (right->is_bitmap || left->count <= right->count);
    const row_set *lesser = is_left_less || op == CQL_NOT ? left : right;
    const row_set *greater = lesser == left ? right : left;
    if (op != CQL_OR && !lesser->is_bitmap &&
        (greater->is_bitmap || greater->count > MUCH_LONGER * lesser->count))
        return filter(lesser, greater, op == CQL_AND);
    if (!left->is_bitmap && !right->is_bitmap)
        return merge_lists(left, op, right);
    if (op == CQL_NOT)
        return change_bitmap(left, op, right);
    return fits_bitmap(lesser)
               ? change_bitmap(greater, op, lesser)
               : row_set_take(ids_combine(row_set_list(left), op, row_set_list(right)));
}

row_set *row_set_combine(row_set *left, cql_operator op, row_set *right)
{
    g_autoptr(row_set) first = left;
    g_autoptr(row_set) second = right;
    return first && second ? combine(first, op, second) : NULL;
}
