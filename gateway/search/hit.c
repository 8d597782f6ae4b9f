#include "gateway/search/hit.h"

#include "records/marc/holding.h"

#include <string.h>

/* About the bytes of a record's GBytes or of a holder's id, with what malloc adds. */
enum { OVERHEAD = 96 };

static const struct {
    const char *name;
    const char *cause;
} doubts[] = {
    [DOUBT_SIMILAR] = {"similar", "has a similar record"},
    [DOUBT_UNSEARCHED] = {"unsearched", "could not be searched in full"},
    [DOUBT_UNANSWERED] = {"unanswered", "did not answer"},
};

const char *holder_doubt_name(holder_doubt doubt)
{
    return doubts[doubt].name;
}

const char *possible_holder_text(arena *arena, const possible_holder *possible)
{
    return arena_printf(arena, "%s %s, so it is not known whether it holds this item.",
                        source_title(possible->source), doubts[possible->doubt].cause);
}

static holder *new_holder(record *record, const source_settings *source)
{
    holder *self = g_new(holder, 1);
    *self = (holder){.source = source, .id = g_strdup(record_id(record))};
    self->harvested_id =
        record->original.harvested_id ? g_ref_string_acquire(record->original.harvested_id) : NULL;
    self->holdings = record->holdings ? g_array_ref(record->holdings) : NULL;
    return self;
}

static size_t holder_memory(const holder *self)
{
    return sizeof *self + (self->id ? strlen(self->id) : 0) + holdings_memory(self->holdings);
}

hit *hit_new(record *record, const source_settings *source)
{
    hit *self = g_new(hit, 1);
    holder *first = new_holder(record, source);
    *self = (hit){.original = record_original_copy(&record->original),
                  .holders = first,
                  .last_holder = first,
                  .holders_memory = holder_memory(first)};
    return self;
}

holder *hit_join(hit *hit, record *record, const source_settings *source, bool replaces_record)
{
    holder *joined = new_holder(record, source);
    hit->holders_memory += holder_memory(joined) + OVERHEAD;
    /* The hit keeps the first snippet that any of its records has. */
    if (!hit->original.text_match && record->original.text_match)
        hit->original.text_match = g_bytes_ref(record->original.text_match);
    if (!replaces_record) {
        hit->last_holder->next = joined;
        return hit->last_holder = joined;
    }
    GBytes *text_match = g_steal_pointer(&hit->original.text_match);
    record_original_clear(&hit->original);
    hit->original = record_original_copy(&record->original);
    g_bytes_unref(hit->original.text_match);
    hit->original.text_match = text_match;
    joined->next = hit->holders;
    return hit->holders = joined;
}

void hit_free(hit *hit)
{
    if (!hit)
        return;
    while (hit->holders) {
        g_autofree holder *first = hit->holders;
        hit->holders = first->next;
        g_clear_pointer(&first->holdings, g_array_unref);
        g_clear_pointer(&first->harvested_id, g_ref_string_release);
        g_free(first->id);
    }
    record_original_clear(&hit->original);
    g_free(hit->rank.text);
    g_free(hit->explanation);
    g_free(hit);
}

hit *hit_copy(arena *arena, const hit *original)
{
    if (!original)
        return NULL;
    hit *copy = arena_array(arena, hit, 1);
    copy->original = record_original_copy(&original->original);
    copy->holders_memory = original->holders_memory;
    copy->explanation = arena_strdup(arena, original->explanation);
    holder **link = &copy->holders;
    for (const holder *each = original->holders; each; each = each->next, link = &(*link)->next) {
        *link = arena_array(arena, holder, 1);
        **link = (holder){.source = each->source,
                          .id = arena_strdup(arena, each->id),
                          .harvested_id = arena_strdup(arena, each->harvested_id),
                          .holdings = each->holdings ? g_array_ref(each->holdings) : NULL,
                          .reason = each->reason};
    }
    copy->possible_holders = original->possible_holders;
    for (possible_holder **each = &copy->possible_holders; *each; each = &(*each)->next)
        *each = arena_memdup(arena, *each, sizeof **each);
    return copy;
}

void hit_copy_clear(hit *copy)
{
    if (!copy)
        return;
    for (holder *each = copy->holders; each; each = each->next)
        g_clear_pointer(&each->holdings, g_array_unref);
    record_original_clear(&copy->original);
}

size_t hit_memory(const hit *hit)
{
    if (!hit)
        return OVERHEAD;
    return sizeof *hit + OVERHEAD + g_bytes_get_size(hit->original.bytes) + hit->holders_memory +
           (hit->original.text_match ? OVERHEAD + g_bytes_get_size(hit->original.text_match) : 0) +
           (hit->rank.text ? strlen(hit->rank.text) : 0);
}

record *hit_record(const hit *hit)
{
    return record_read(&hit->original, NULL);
}
