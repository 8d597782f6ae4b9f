/* How far a source's results have been read, and how far they have shifted since they were counted.
 *
 * A back end that has lost its session searches again, and the source may have gained or lost
 * records meanwhile. If the record that was read at position 40 is now found at 43, the shift is 3,
 * and the record for position 41 is fetched from 44. */
#pragma once

#include "gateway/search/received_record.h"

/* How many of the last records are looked for before the bookmark counts as lost. */
enum { BOOKMARK_KEYS = 50 };

typedef struct {
    size_t start;
    size_t count;
} position_range;

typedef struct {
    size_t position; /* of the last record read, as it was first counted; 0 if there is none */
    size_t hits;     /* the source's count when that record was read */
    gssize shift;
} bookmark;

/* Returns where a position, as it was first counted, is at the source now. */
size_t bookmark_translate(const bookmark *mark, size_t position);

/* Returns the source's positions in which to look for the bookmark, now that it has that count. */
position_range bookmark_surroundings(const bookmark *mark, size_t hits);

/* Looks for the bookmark in the records from the positions `searched`, and sets the shift. Returns
 * false if it is not there. `last_read` has the keys from the bookmark's position backwards, with
 * NULL for one that is not known. */
bool bookmark_find(bookmark *mark, const record_key *const last_read[BOOKMARK_KEYS + 1],
                   position_range searched, const GPtrArray *records);
