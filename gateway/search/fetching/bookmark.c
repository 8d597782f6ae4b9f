#include "gateway/search/fetching/bookmark.h"

/* Gains and losses can cancel out in the count, so the bookmark is looked for a margin further than
 * the count has changed. */
enum { MARGIN = 50, FURTHEST_MOVE = 1000 };

/* How many of the last records are looked for before the bookmark counts as lost. */
enum { BOOKMARK_KEYS = 50 };

/* Returns NULL unless a readable record is known to stand at that position. */
static const record_key *key_at(records_read read, size_t position)
{
    if (!read.received || position < read.start || position - read.start >= read.received->len)
        return key_table_at(read.taken, position);
    const received_record *item = received_record_at(read.received, position - read.start);
    return item->fault ? NULL : &item->key;
}

void bookmark_move(bookmark *mark, records_read read, size_t next)
{
    for (size_t back = 1; back <= BOOKMARK_KEYS && back < next; back++) {
        if (key_at(read, next - back)) {
            mark->position = next - back;
            return;
        }
    }
    if (next == 1 || !key_at(read, mark->position))
        mark->position = 0;
}

bool bookmark_is_first_of(const bookmark *mark, records_read read, const GPtrArray *records)
{
    const received_record *first = records->len > 0 ? received_record_at(records, 0) : NULL;
    return first && !first->fault &&
           record_key_matches(key_at(read, mark->position), key_at(read, mark->position - 1),
                              &first->key);
}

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

bool bookmark_find(bookmark *mark, records_read read, position_range searched,
                   const GPtrArray *records)
{
    const record_key *last_read[BOOKMARK_KEYS + 1] = {NULL};
    for (size_t back = 0; back <= BOOKMARK_KEYS && back < mark->position; back++)
        last_read[back] = key_at(read, mark->position - back);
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

size_t records_read_find_repeat(records_read read, size_t first)
{
    for (size_t position = first; position < read.start + read.received->len; position++) {
        const record_key *key = key_at(read, position);
        size_t earlier =
            key && !key_table_at(read.taken, position) ? key_table_find(read.taken, key) : 0;
        if (earlier)
            return earlier;
    }
    return 0;
}
