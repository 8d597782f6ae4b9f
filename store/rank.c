/* Putting a store's best hits first. The gateway then ranks those again, with the hits of its other
 * sources. */
#include "base/for_each.h"
#include "base/text/fold.h"
#include "store/hit_bounds.h"
#include "store/searching.h"

/* Bounds are worth their cost if there are more than this many hits for each that is wanted. */
enum { MANY_FOR_EACH = 8 };

/* Without bounds, the first call ranks so many. Most readers stay within them, and finding them is
 * quicker than sorting all. */
enum { FIRST_RANKED = 320 };

static bool has_mask(const query_keywords *wanted)
{
    FOR_EACH_IN (const query_keyword, word, wanted->words, wanted->count)
        FOR_EACH_IN (const keyword_form, form, word->forms, word->count)
            if (strpbrk(form->text, MASKS))
                return true;
    return false;
}

static void keep_lowest(GArray *keys, size_t count)
{
    g_autoptr(GArray) lowest = ids_lowest(keys, count);
    g_array_append_vals(g_array_set_size(keys, 0), lowest->data, lowest->len);
}

/* Leaves in `keys` the best of those that it had and those of the hits, in order. The hits are
 * scored a block at a time, so that few places and scores are held. The places of a word with a
 * mask cannot be read for a few hits alone. */
static bool keep_best(const hit_scorer *scorer, const gint64 *ids, size_t count, size_t best,
                      GArray *keys, GError **error)
{
    enum { LEAST_BLOCK = 8192, MOST_BLOCKS = 32 };
    size_t size = has_mask(scorer->wanted) ? count : MAX(LEAST_BLOCK, count / MOST_BLOCKS + 1);
    for (size_t done = 0; done < count; done += size) {
        if (!score_hits(scorer, ids + done, MIN(size, count - done), keys, error))
            return false;
        if (best < count || done + size >= count)
            keep_lowest(keys, best);
    }
    return true;
}

static GArray *ids_in_keys(const GArray *keys)
{
    GArray *ids = g_array_set_size(ids_new(), keys->len);
    for (guint i = 0; i < keys->len; i++)
        g_array_index(ids, gint64, i) = id_in_key(g_array_index(keys, gint64, i));
    return ids_put_in_order(ids);
}

/* Keeps the keys that are above `low` and below `high`. */
static void keep_between(GArray *keys, gint64 low, gint64 high)
{
    gint64 *all = (gint64 *)keys->data;
    size_t kept = 0;
    FOR_EACH_IN (const gint64, each, all, keys->len) {
        all[kept] = *each;
        kept += *each > low && *each < high;
    }
    g_array_set_size(keys, kept);
}

/* Does what keep_best() does. It scores the hits with the best bounds first, more in each round,
 * and drops those whose bounds show that they cannot displace one of the best so far. */
static bool keep_best_by_bounds(const hit_scorer *scorer, const gint64 *ids, size_t count,
                                size_t best, GArray *keys, GError **error)
{
    g_autoptr(GArray) bounds = bound_hits(scorer, ids, count, error);
    for (size_t taken = 2 * best; bounds && bounds->len > 0; taken *= MANY_FOR_EACH) {
        g_autoptr(GArray) first = ids_lowest(bounds, taken);
        g_autoptr(GArray) hits = ids_in_keys(first);
        if (!keep_best(scorer, (gint64 *)hits->data, hits->len, best, keys, error))
            return false;
        keep_between(bounds, g_array_index(first, gint64, first->len - 1),
                     g_array_index(keys, gint64, best - 1));
    }
    return bounds;
}

/* Puts the best hits first, and leaves the others after them in ascending order. */
static void move_to_front(gint64 *ids, size_t count, const GArray *keys)
{
    g_autoptr(GArray) moved = keys->len < count ? ids_in_keys(keys) : ids_new();
    size_t left = moved->len;
    for (size_t from = count, to = count; to > keys->len && from-- > 0;) {
        if (left > 0 && ids[from] == g_array_index(moved, gint64, left - 1))
            left--;
        else
            ids[--to] = ids[from];
    }
    for (guint i = 0; i < keys->len; i++)
        ids[i] = id_in_key(g_array_index(keys, gint64, i));
}

/* Each call ranks many times more than those before it, so that a long list needs few calls. */
static bool rank_more(const hit_scorer *scorer, store_ranking *list, size_t needed, GError **error)
{
    gint64 *ids = &g_array_index(list->hits, gint64, list->ranked);
    size_t count = list->hits->len - list->ranked;
    size_t few = MAX(needed, MANY_FOR_EACH * list->ranked) - list->ranked;
    g_autoptr(GArray) keys = ids_new();
    bool uses_bounds = count > MANY_FOR_EACH * few && !scorer->texts && !has_mask(scorer->wanted);
    if (!(uses_bounds ? keep_best_by_bounds(scorer, ids, count, few, keys, error)
                      : keep_best(scorer, ids, count, list->ranked ? count : MAX(few, FIRST_RANKED),
                                  keys, error)))
        return false;
    move_to_front(ids, count, keys);
    list->ranked += keys->len;
    return true;
}

bool store_rank(store *store, const query_keywords *wanted, store_ranking *list, size_t needed,
                GError **error)
{
    size_t count = list->hits->len - list->ranked;
    list->statistics = (term_statistics){0};
    g_autoptr(row_set) unranked =
        list->by_metadata && count > 0
            ? row_set_of(&g_array_index(list->hits, gint64, list->ranked), count)
            : row_set_empty();
    g_autoptr(text_reader) texts =
        list->by_metadata ? text_reader_new(store, wanted, unranked, &list->statistics, error)
                          : NULL;
    hit_scorer scorer = {store, list->kind, wanted, list->by_metadata, .texts = texts};
    return (texts || !list->by_metadata) &&
           hit_scorer_read_statistics(&scorer, &list->statistics, error) &&
           (count == 0 || rank_more(&scorer, list, needed, error));
}
