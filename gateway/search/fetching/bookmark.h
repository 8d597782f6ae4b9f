/* How far a source's results have been read, and how far they have shifted since they were counted.
 *
 * A back end that has lost its session searches again, and the source may have gained or lost
 * records meanwhile. If the record that was read at position 40 is now found at 43, the shift is 3,
 * and the record for position 41 is fetched from 44. */
#pragma once

#include "gateway/search/fetching/received_record.h"
#include "gateway/search/positions.h"

typedef struct {
    size_t position; /* of the last record read, as it was first counted; 0 if there is none */
    size_t hits;     /* the source's count when that record was read */
    gssize shift;
} bookmark;

/* Returns where a position, as it was first counted, is at the source now. */
size_t bookmark_translate(const bookmark *mark, size_t position);

/* Returns the source's positions in which to look for the bookmark, now that it has that count. */
position_range bookmark_surroundings(const bookmark *mark, size_t hits);

/* The records that have been read from the source. */
typedef struct {
    key_table *taken;          /* the keys of those that the list has taken */
    const GPtrArray *received; /* of received_record: those that it has not taken yet; or NULL */
    size_t start;              /* the position of the first of `received` */
} records_read;

/* Puts the bookmark on the nearest readable record before `next`. After a jump ahead there is none
 * nearby, and the bookmark stays on the last record that was read. */
void bookmark_move(bookmark *mark, records_read read, size_t next);

/* Whether the records begin with the one that the bookmark is on. */
bool bookmark_is_first_of(const bookmark *mark, records_read read, const GPtrArray *records);

/* Looks for the bookmark in the records from the positions `searched`, and sets the shift. Returns
 * false if it is not there. */
bool bookmark_find(bookmark *mark, records_read read, position_range searched,
                   const GPtrArray *records);

/* Looks from the position `first` on for a received record that has been taken before, and returns
 * the position that it had then; or 0. */
size_t records_read_find_repeat(records_read read, size_t first);
