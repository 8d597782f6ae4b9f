#include "gateway/search/hit.h"

#include "records/holding.h"

#include <string.h>

/* A GBytes, an id or a holding's texts, and what malloc adds to each. */
enum { OVERHEAD = 96 };

static holder *new_holder(record *record, const source_settings *source)
{
    holder *self = g_new(holder, 1);
    *self = (holder){.source = source, .id = g_strdup(record_id(record))};
    self->origin = record->original.origin ? g_ref_string_acquire(record->original.origin) : NULL;
    if (record->holdings)
        self->holdings = g_array_ref(record->holdings);
    else if (!record->is_dc)
        holdings_add_from(&self->holdings, record_marc(record));
    return self;
}

hit *hit_new(record *record, const source_settings *source)
{
    hit *self = g_new(hit, 1);
    *self = (hit){.original = record_original_copy(&record->original),
                  .holders = new_holder(record, source)};
    return self;
}

holder *hit_join(hit *hit, record *record, const source_settings *source, bool instead)
{
    holder **link = &hit->holders;
    while (*link && !instead)
        link = &(*link)->next;
    holder *joined = new_holder(record, source);
    joined->next = *link;
    if (instead) {
        record_original_clear(&hit->original);
        hit->original = record_original_copy(&record->original);
    }
    return *link = joined;
}

void hit_free(hit *hit)
{
    if (!hit)
        return;
    while (hit->holders) {
        g_autofree holder *first = hit->holders;
        hit->holders = first->next;
        g_clear_pointer(&first->holdings, g_array_unref);
        g_clear_pointer(&first->origin, g_ref_string_release);
        g_free(first->id);
    }
    record_original_clear(&hit->original);
    g_free(hit->place.text);
    g_free(hit);
}

size_t hit_memory(const hit *hit)
{
    if (!hit)
        return OVERHEAD;
    size_t memory = sizeof *hit + OVERHEAD + g_bytes_get_size(hit->original.bytes) +
                    (hit->place.text ? strlen(hit->place.text) : 0);
    for (const holder *each = hit->holders; each; each = each->next)
        memory += sizeof *each +
                  (sizeof(holding) + OVERHEAD) * (each->holdings ? each->holdings->len : 0);
    return memory;
}

record *hit_record(const hit *hit)
{
    return record_read(&hit->original, NULL);
}
