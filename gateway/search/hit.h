/* A hit is what stands at one position of a result set: one intact record, and every source that
 * holds a duplicate of it. It keeps the record as its original bytes, which are several times
 * smaller than the parsed form. */
#pragma once

#include "backends/source.h"

/* One source's copy of a hit. */
typedef struct holder {
    const source_settings *source;
    char *id; /* the record's id at that source; or NULL */
    /* Its identifier where it was harvested, or NULL. It is a GRefString, except in a copy. */
    char *harvested_id;
    GArray *holdings; /* of holding; or NULL */

    const char *reason; /* why it was merged; NULL for the one that was found first */
    struct holder *next;
} holder;

/* Why a source may have the item, although none was found. A later one outweighs an earlier. */
typedef enum {
    DOUBT_NONE,
    DOUBT_SIMILAR,    /* it has a record that says too little to decide by */
    DOUBT_UNSEARCHED, /* it cannot take the query, has too many alike, or there was no time left */
    DOUBT_UNANSWERED,
} holder_doubt;

typedef struct possible_holder {
    const source_settings *source;
    holder_doubt doubt;
    struct possible_holder *next;
} possible_holder;

/* "similar", "unsearched" or "unanswered". */
const char *holder_doubt_name(holder_doubt doubt);

/* A sentence in English, which names the source by its title. */
const char *possible_holder_text(arena *arena, const possible_holder *possible);

/* Decides the order of hits that have no position yet. The members are compared in this order, and
 * the lower key comes first. */
typedef struct {
    char *text; /* the sort key, in a sorted list; or NULL */
    gint64 major;
    gint64 minor;
} rank_key;

typedef struct {
    record_original original;
    holder *holders;                   /* the first is the source of `original` */
    possible_holder *possible_holders; /* only a copy can have them: see holder_search.h */

    /* The rest is for the list that owns the hit. */
    holder *last_holder;
    size_t holders_memory;
    size_t detail_score; /* see record_detail_score(); 0 until the hit has had a duplicate */
    rank_key rank;
    char *explanation; /* of its score, if the search has asked for that; or NULL */
    bool has_position;
    bool is_served;            /* a client may have seen it, so its record must not be replaced */
    struct match_state *match; /* the merger's; NULL in a list that does not merge duplicates */
} hit;

hit *hit_new(record *record, const source_settings *source);

/* `hit` may be NULL. */
void hit_free(hit *hit);

/* Adds the holder of a duplicate. With `replaces_record`, the duplicate's record replaces the
 * hit's. */
holder *hit_join(hit *hit, record *record, const source_settings *source, bool replaces_record);

/* Makes a copy in the arena that does not change as the list grows. The copy also holds references,
 * which hit_copy_clear() releases. Both functions accept NULL. */
hit *hit_copy(arena *arena, const hit *original);
void hit_copy_clear(hit *copy);

/* About how many bytes it takes. `hit` may be NULL. */
size_t hit_memory(const hit *hit);

/* Parses the hit's record, which cannot fail since it was parsed before. The caller frees it. */
record *hit_record(const hit *hit);
