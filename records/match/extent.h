/* Reads the extent of a publication, in pages or in playing time, from its 300 $a. */
#pragma once

#include "records/marc/marc.h"

/* Each member is 0 where the record does not say. */
typedef struct {
    int pieces;  /* The number of discs or tapes. */
    int minutes; /* Their playing time. */
} playing_extent;

/* Returns the longest run of pages, or 0: "xii, 325 p., [8] p. of plates" gives 325. */
int extent_in_pages(const marc_record *marc);

/* Reads a statement such as "2 videodiscs (ca. 109 min.)" or "1 CD (9 hod. 15 min.)". */
playing_extent extent_in_play(const marc_record *marc);
