#include "gateway/frontends/z3950/named_sets.h"

#include <yaz/diagbib1.h>

enum { MOST_DIGESTS = 1000, LONGEST_NAME = 200 };

/* This is enough for a set with short names, apart from its query. */
enum { USUAL_ROOM = sizeof(named_set) + 96 };

static size_t memory_of(const named_set *set)
{
    return arena_size(set->arena) + (set->shortfall ? strlen(set->shortfall) : 0) +
           (set->digests ? set->digests->len * sizeof(guint32) : 0);
}

static void drop(named_sets *sets, named_set *set)
{
    sets->memory -= memory_of(set);
    g_queue_unlink(&sets->queue, &set->link);
    g_clear_pointer(&set->digests, g_array_unref);
    g_free(set->shortfall);
    arena_free(set->arena);
}

void named_sets_clear(named_sets *sets)
{
    while (sets->queue.head)
        drop(sets, sets->queue.head->data);
}

bool named_set_check_name(const char *name, diag **problem)
{
    return strlen(name) <= LONGEST_NAME ||
           diag_fail_bib1(problem, YAZ_BIB1_ILLEGAL_RESULT_SET_NAME, NULL,
                          "the name of a result set may have up to %d bytes", LONGEST_NAME);
}

named_set *named_sets_find(named_sets *sets, const char *name)
{
    for (GList *link = sets->queue.tail; link; link = link->prev) {
        if (g_str_equal(((const named_set *)link->data)->name, name)) {
            g_queue_unlink(&sets->queue, link);
            g_queue_push_tail_link(&sets->queue, link);
            return link->data;
        }
    }
    return NULL;
}

named_set *named_sets_add(named_sets *sets, const char *name, const char *const *databases,
                          const sort_order *order, const result_page *page, size_t most)
{
    arena *memory = arena_sized_new(USUAL_ROOM + strlen(page->set.query));
    named_set *set = arena_array(memory, named_set, 1);
    *set = (named_set){.arena = memory,
                       .link.data = set,
                       .name = arena_strdup(memory, name),
                       .databases = arena_strdupv(memory, databases),
                       .query = arena_strdup(memory, page->set.query)};
    set->order = order->count > 0 ? arena_memdup(memory, order, sizeof *order) : NULL;
    named_sets_remove(sets, set->name);
    g_queue_push_tail_link(&sets->queue, &set->link);
    sets->memory += memory_of(set);
    named_sets_follow(sets, set, page);
    while (sets->queue.length > most && named_sets_drop_oldest(sets))
        continue;
    return set;
}

bool named_sets_remove(named_sets *sets, const char *name)
{
    named_set *set = named_sets_find(sets, name);
    if (!set)
        return false;
    drop(sets, set);
    return true;
}

bool named_sets_drop_oldest(named_sets *sets)
{
    if (sets->queue.length < 2)
        return false;
    drop(sets, sets->queue.head->data);
    return true;
}

void named_sets_follow(named_sets *sets, named_set *set, const result_page *page)
{
    g_strlcpy(set->id, page->set.id, sizeof set->id);
    set->total = page->total;
    set->announced = MAX(set->announced, page->total);
    sets->memory -= memory_of(set);
    g_free(set->shortfall);
    set->shortfall = result_page_shortfall(page);
    sets->memory += memory_of(set);
}

size_t named_set_end(const named_set *set)
{
    return set->shortfall ? set->announced : set->total;
}

/* It is never 0. A record without an id is known by its bytes. */
static guint32 digest_of(const hit *hit)
{
    if (!hit)
        return 1;
    const holder *best = hit->holders;
    guint32 of_record = best->id ? g_str_hash(best->id) : g_bytes_hash(hit->original.bytes);
    return MAX(of_record * 0x9E3779B1U + g_str_hash(best->source->name), 2);
}

void named_sets_note_served(named_sets *sets, named_set *set, size_t position, const hit *hit)
{
    set->last_served = MAX(set->last_served, position);
    if (!named_set_can_be_compared(set))
        return;
    sets->memory -= memory_of(set);
    if (!set->digests)
        set->digests = g_array_new(false, true, sizeof(guint32));
    g_array_set_size(set->digests, set->last_served);
    g_array_index(set->digests, guint32, position - 1) = digest_of(hit);
    sets->memory += memory_of(set);
}

bool named_set_agrees_with(const named_set *set, const result_page *page)
{
    if (page->hits->len < set->last_served)
        return false;
    for (size_t i = 0; i < set->last_served; i++) {
        guint32 served = g_array_index(set->digests, guint32, i);
        if (served && served != digest_of(page->hits->pdata[i]))
            return false;
    }
    return true;
}

bool named_set_can_be_compared(const named_set *set)
{
    return set->last_served <= MOST_DIGESTS;
}
