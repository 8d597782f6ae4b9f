#include "gateway/search/bookmark.h"

/* Gains and losses can cancel out in the count, so the search goes a little further than that says.
 */
enum { MARGIN = 50, FURTHEST_MOVE = 1000 };

guint record_hash(record *record)
{
    const char *id = record_id(record);
    return id ? g_str_hash(id) : g_bytes_hash(record->original.bytes);
}

void bookmark_clear(bookmark *mark)
{
    g_clear_pointer(&mark->last_read, g_array_unref);
    mark->position = 0;
}

void bookmark_move(bookmark *mark, size_t start, const GPtrArray *records, size_t hits)
{
    bookmark_clear(mark);
    mark->last_read = g_array_new(false, false, sizeof(guint));
    mark->hits = hits;
    for (guint i = records->len - MIN(records->len, MARGIN); i < records->len; i++) {
        if (!records->pdata[i])
            continue;
        g_array_append_vals(mark->last_read, &(guint){record_hash(records->pdata[i])}, 1);
        mark->position = start + i;
    }
}

/* How many were read after it; -1 if it was not read. */
static int distance_from_end(const bookmark *mark, record *found)
{
    guint hash = found ? record_hash(found) : 0;
    for (guint i = mark->last_read->len; found && i-- > 0;)
        if (g_array_index(mark->last_read, guint, i) == hash)
            return (int)(mark->last_read->len - 1 - i);
    return -1;
}

bool bookmark_is_at(const bookmark *mark, record *record)
{
    return distance_from_end(mark, record) == 0;
}

size_t bookmark_translate(const bookmark *mark, size_t position)
{
    return MAX((gssize)position + mark->shift, 1);
}

span bookmark_surroundings(const bookmark *mark, size_t hits)
{
    gssize gained = CLAMP((gssize)hits - (gssize)mark->hits, -FURTHEST_MOVE, FURTHEST_MOVE);
    gssize was_at = (gssize)bookmark_translate(mark, mark->position);
    gssize first = MAX(was_at + MIN(gained, 0) - MARGIN, 1);
    return (span){first, was_at + MAX(gained, 0) + MARGIN - first + 1};
}

bool bookmark_find(bookmark *mark, span searched, const GPtrArray *records)
{
    /* If the very last has gone, the one before it marks the place, and so on. */
    int nearest = G_MAXINT;
    size_t at = 0;
    for (guint i = 0; i < records->len; i++) {
        int distance = distance_from_end(mark, records->pdata[i]);
        if (distance >= 0 && distance < nearest) {
            nearest = distance;
            at = i;
        }
    }
    if (nearest == G_MAXINT || (nearest > 0 && at + 1 == searched.count))
        return false;
    mark->shift = (gssize)(searched.start + at) - (gssize)mark->position;
    bookmark_clear(mark);
    return true;
}
