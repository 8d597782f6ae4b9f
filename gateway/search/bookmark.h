/* Where reading has got to in a source's results. A source that searches again may have gained or
 * lost records, and then the place is found again by the records that were read last. */
#pragma once

#include "records/record.h"

typedef struct {
    GArray *last_read; /* a record_hash() of each, in order */
    size_t position;   /* of the very last, as it was first counted; 0 if there is none to go by */
    size_t hits;       /* the source's count at that time */
    gssize shift;      /* how far its records have moved since they were first counted */
} bookmark;

guint record_hash(record *record);

/* The records stand from `start` on, with NULL for one that cannot be read. */
void bookmark_move(bookmark *mark, size_t start, const GPtrArray *records, size_t hits);
void bookmark_clear(bookmark *mark);

bool bookmark_is_at(const bookmark *mark, record *record);

/* Where a position is at the source now. */
size_t bookmark_translate(const bookmark *mark, size_t position);

/* The source's positions among which to look, given its new count. */
typedef struct {
    size_t start;
    size_t count;
} span;
span bookmark_surroundings(const bookmark *mark, size_t hits);

/* Sets the shift from the records of that span. False if the place is not among them. */
bool bookmark_find(bookmark *mark, span searched, const GPtrArray *records);
