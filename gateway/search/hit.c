#include "gateway/search/hit.h"

/* A GBytes, an id, a place in a list, and what malloc adds to each. */
enum { OVERHEAD = 160 };

hit *hit_new(record *record, const source_settings *source)
{
    hit *self = g_new(hit, 1);
    *self =
        (hit){record_original_copy(&record->original), {source, g_strdup(record_id(record)), NULL}};
    return self;
}

void hit_free(hit *hit)
{
    if (!hit)
        return;
    record_original_clear(&hit->original);
    g_free(hit->holders.id);
    g_free(hit);
}

size_t hit_memory(const hit *hit)
{
    return sizeof *hit + OVERHEAD + (hit ? g_bytes_get_size(hit->original.bytes) : 0);
}

record *hit_record(const hit *hit)
{
    return record_read(&hit->original, NULL);
}
