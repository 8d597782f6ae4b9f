/* How much there is of a publication, from its 300 $a. */
#pragma once

#include "records/marc/marc.h"

/* Each is 0 where the record does not say. */
typedef struct {
    int pieces;  /* how many discs or tapes */
    int minutes; /* for which they play */
} playing_extent;

/* The longest run of pages, as in "xii, 325 p., [8] p. of plates" or "1 score (379 p.)". */
int extent_in_pages(const marc_record *marc);

/* As in "2 videodiscs (ca. 109 min.)" or "1 CD (9 hod. 15 min.)". */
playing_extent extent_in_play(const marc_record *marc);
