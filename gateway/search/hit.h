/* One position in a result set: a record, and the sources that hold it. */
#pragma once

#include "backends/source.h"

typedef struct holder {
    const source_settings *source;
    char *id; /* the source's own, or NULL */
    struct holder *next;
} holder;

typedef struct {
    record_original original;
    holder holders;
} hit;

hit *hit_new(record *record, const source_settings *source);

/* Takes NULL too. */
void hit_free(hit *hit);

/* About how many bytes it takes. */
size_t hit_memory(const hit *hit);

/* Its record, which was read once before and so cannot fail. The caller frees it. */
record *hit_record(const hit *hit);
