/* The far part of a list that has only one source. It is read straight from the source, at any
 * depth, without the records before it. Positions count from 1, at the start of the tail. */
#pragma once

#include "gateway/search/branch.h"

typedef struct tail tail;

/* The tail is what the branch has not yet had taken. */
tail *tail_new(branch *branch);
void tail_free(tail *tail);

size_t tail_length(const tail *tail);
size_t tail_memory(const tail *tail);

/* The first of these positions that is not at hand, or 0. */
size_t tail_missing(const tail *tail, size_t first, size_t last);

/* Starts the branch's fetch; tail_take() deals with what it brings. */
void tail_fetch(tail *tail, size_t first, size_t last);
void tail_take(tail *tail);

/* NULL if the record cannot be read, and positions after it have been given out already. */
hit *tail_hit(const tail *tail, size_t position);

/* What decides its positions, as guint64, for another node's tail to take over. */
GArray *tail_marks(const tail *tail);
void tail_restore(tail *tail, const GArray *marks);

/* Lets go of its records; or only if it has many. */
void tail_empty(tail *tail);
void tail_trim(tail *tail);
