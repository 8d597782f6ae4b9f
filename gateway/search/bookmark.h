/* Where reading has got to in a source's results. A source that searches again may have gained or
 * lost records, and then the place is found again by the records that were read last. */

#pragma once

#include "gateway/search/arrival.h"

enum { BOOKMARK_KEYS = 50 };

typedef struct {
    size_t position; /* of the last record, as it was first counted; 0 if there is none to go by */
    size_t hits;     /* the source's count at that time */
    gssize shift;    /* how far its records have moved since they were first counted */
} bookmark;

/* Where a position is at the source now. */
size_t bookmark_translate(const bookmark *mark, size_t position);

/* The source's positions among which to look, given its new count. */
typedef struct {
    size_t start;
    size_t count;
} span;

span bookmark_surroundings(const bookmark *mark, size_t hits);

/* Sets the shift from the records of that span. False if the place is not among them. `last_read`
 * has the keys from the mark's position backwards, with NULL for one that is not known. */
bool bookmark_find(bookmark *mark, const record_key *const last_read[BOOKMARK_KEYS + 1],
                   span searched, const GPtrArray *arrivals);
