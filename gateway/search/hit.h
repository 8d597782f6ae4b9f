/* One position in a result set: one intact record, and the sources that hold it. */
#pragma once

#include "backends/source.h"

typedef struct holder {
    const source_settings *source;
    char *id;         /* the source's own, or NULL */
    char *origin;     /* a GRefString: its identifier where it was harvested; or NULL */
    GArray *holdings; /* of holding; or NULL */

    const char *reason; /* why it was merged; NULL for the one that was found first */
    struct holder *next;
} holder;

/* Where a hit is to stand among those that have no position yet. Less comes first. */
typedef struct {
    char *text; /* or NULL */
    gint64 major;
    gint64 minor;
} place;

typedef struct {
    record_original original;
    holder *holders; /* the first is the source of the record */
    holder *last_holder;
    size_t holders_memory;
    size_t fullness; /* 0 until it has had a duplicate */
    place place;
    bool is_placed;
    bool is_served;
    struct match_state *match; /* the merger's; NULL in a list that is not matched */
} hit;

hit *hit_new(record *record, const source_settings *source);

/* Takes NULL too. */
void hit_free(hit *hit);

/* Adds the holder of a duplicate. With `instead`, its record becomes the hit's. */
holder *hit_join(hit *hit, record *record, const source_settings *source, bool instead);

/* A copy that does not change as its list grows. It is in the arena, but for what hit_copy_clear()
 * lets go of. Both take NULL too. */
hit *hit_copy(arena *arena, const hit *original);
void hit_copy_clear(hit *copy);

/* About how many bytes it takes. */
size_t hit_memory(const hit *hit);

/* Its record, which was read once before and so cannot fail. The caller frees it. */
record *hit_record(const hit *hit);
