#include "gateway/search/bookmark.h"

/* Gains and losses can cancel out in the count, so the bookmark is looked for a margin further than
 * the count has changed. */
enum { MARGIN = 50, FURTHEST_MOVE = 1000 };

size_t bookmark_translate(const bookmark *mark, size_t position)
{
    return MAX((gssize)position + mark->shift, 1);
}

position_range bookmark_surroundings(const bookmark *mark, size_t hits)
{
    gssize gained = CLAMP((gssize)hits - (gssize)mark->hits, -FURTHEST_MOVE, FURTHEST_MOVE);
    gssize was_at = (gssize)bookmark_translate(mark, mark->position);
    gssize first = MAX(was_at + MIN(gained, 0) - MARGIN, 1);
    return (position_range){first, was_at + MAX(gained, 0) + MARGIN - first + 1};
}

static bool find_record(const record_key *known, const record_key *previous,
                        const GPtrArray *records, size_t *at)
{
    for (*at = 0; known && *at < records->len; ++*at) {
        const received_record *each = received_record_at(records, *at);
        if (!each->fault && record_key_matches(known, previous, &each->key))
            return true;
    }
    return false;
}

bool bookmark_find(bookmark *mark, const record_key *const last_read[BOOKMARK_KEYS + 1],
                   position_range searched, const GPtrArray *records)
{
    /* If the last record has been deleted, the one before it serves as the bookmark, and so on. */
    for (size_t back = 0, at; back < BOOKMARK_KEYS; back++) {
        if (!find_record(last_read[back], last_read[back + 1], records, &at))
            continue;
        /* The later records may not have been deleted, but lie just beyond what was fetched. */
        if (back > 0 && at + 1 == searched.count)
            return false;
        mark->shift = (gssize)(searched.start + at) - (gssize)mark->position;
        return true;
    }
    return false;
}
