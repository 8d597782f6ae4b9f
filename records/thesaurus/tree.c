#include "records/thesaurus/tree.h"

#include "base/for_each.h"
#include "records/thesaurus/thesaurus.h"

static int compare_pairs(const void *a, const void *b)
{
    const heading_pair *one = a;
    const heading_pair *other = b;
    return one->from != other->from ? (one->from > other->from) - (one->from < other->from)
                                    : (one->to > other->to) - (one->to < other->to);
}

/* Removes the repeated links, those of a heading to itself, and those of unlisted headings. */
static void tidy_pairs(const thesaurus *self, GArray *pairs)
{
    g_array_sort(pairs, compare_pairs);
    heading_pair *all = (heading_pair *)pairs->data;
    guint kept = 0;
    for (guint i = 0; i < pairs->len; i++)
        if (all[i].from != all[i].to && heading_at(self, all[i].from)->is_listed &&
            heading_at(self, all[i].to)->is_listed &&
            (kept == 0 || compare_pairs(&all[kept - 1], &all[i]) != 0))
            all[kept++] = all[i];
    g_array_set_size(pairs, kept);
}

/* This is a counting sort. starts[n + 2] first counts the links of heading n. The sums then make
 * starts[n + 1] their start, and filling them in moves that on to their end. */
static link_table make_table(thesaurus *self, const GArray *pairs, bool is_reversed)
{
    size_t size = self->headings->len;
    link_table table = {arena_array(self->arena, guint32, size + 2),
                        arena_array(self->arena, heading_number, pairs->len + 1)};
    const heading_pair *all = (heading_pair *)pairs->data;
    for (guint i = 0; i < pairs->len; i++)
        table.starts[(is_reversed ? all[i].to : all[i].from) + 2]++;
    for (size_t n = 2; n < size + 2; n++)
        table.starts[n] += table.starts[n - 1];
    for (guint i = 0; i < pairs->len; i++)
        table.targets[table.starts[(is_reversed ? all[i].to : all[i].from) + 1]++] =
            is_reversed ? all[i].from : all[i].to;
    return table;
}

static void make_tree_tables(thesaurus *self, const GArray *broader)
{
    self->links[LINK_BROADER] = make_table(self, broader, false);
    self->links[LINK_NARROWER] = make_table(self, broader, true);
}

/* Puts the headings in `queue` at the top. Each that is below them, and has not been reached yet,
 * gets its parent. */
static void put_at_top(thesaurus *self, GArray *queue, bool *reached, GArray *broader)
{
    for (guint i = 0; i < queue->len; i++) {
        reached[g_array_index(queue, heading_number, i)] = true;
        add_pair(broader, g_array_index(queue, heading_number, i), THESAURUS_TOP);
    }
    for (guint i = 0; i < queue->len; i++) {
        heading_number above = g_array_index(queue, heading_number, i);
        heading_range below = thesaurus_links(self, above, LINK_NARROWER);
        FOR_EACH_IN (const heading_number, each, below.numbers, below.count) {
            if (reached[*each])
                continue;
            reached[*each] = true;
            heading_at(self, *each)->parent = above;
            g_array_append_vals(queue, each, 1);
        }
    }
    g_array_set_size(queue, 0);
}

/* A heading that no top heading leads to is in a circle, or below one. */
static heading_number find_circle_above(const thesaurus *self, heading_number heading, bool *passed)
{
    for (; !passed[heading]; heading = *thesaurus_links(self, heading, LINK_BROADER).numbers)
        passed[heading] = true;
    return heading;
}

static void find_tops_and_parents(thesaurus *self, GArray *broader)
{
    size_t size = self->headings->len;
    g_autofree bool *reached = g_new0(bool, size);
    g_autofree bool *passed = g_new0(bool, size);
    g_autoptr(GArray) tops = g_array_new(false, false, sizeof(heading_number));
    make_tree_tables(self, broader);
    for (heading_number n = 1; n < size; n++)
        if (heading_at(self, n)->is_listed &&
            (heading_at(self, n)->is_top || thesaurus_links(self, n, LINK_BROADER).count == 0))
            g_array_append_val(tops, n);
    put_at_top(self, tops, reached, broader);
    for (heading_number n = 1; n < size; n++) {
        if (reached[n] || !heading_at(self, n)->is_listed)
            continue;
        heading_number top = find_circle_above(self, n, passed);
        put_at_top(self, g_array_append_val(tops, top), reached, broader);
    }
    make_tree_tables(self, broader);
}

void tree_make(thesaurus *self, GArray *broader, GArray *related)
{
    tidy_pairs(self, broader);
    tidy_pairs(self, related);
    self->links[LINK_RELATED] = make_table(self, related, false);
    find_tops_and_parents(self, broader);
}
