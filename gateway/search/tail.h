/* The far part of a list that has only one source. It is read straight from the source, at any
 * depth, without the records before it. Positions count from 1, at the start of the tail.
 *
 * It keeps only some of its records, but the key of each that it has ever had. So a position that
 * is read again has the same record, wherever that now stands at the source, or else none. */

#pragma once

#include "gateway/search/source_search.h"

typedef struct tail tail;

/* The tail is what the branch has not yet had taken. */
tail *tail_new(source_search *search);
void tail_free(tail *tail);

size_t tail_length(const tail *tail);
size_t tail_memory(const tail *tail);

/* The first of these positions that is not at hand, or 0. */
size_t tail_missing(const tail *tail, size_t first, size_t last);

/* Starts the branch's fetch. */
void tail_fetch(tail *tail, size_t first, size_t last);

/* Whether that fetch is only for records that have their positions, so no other node need know. */
bool tail_is_rereading(const tail *tail);

/* A step of the task that deals with what the fetch has brought. Returns whether there are more. */
bool tail_take_step(tail *tail);

/* NULL if the record cannot be had, and positions after it have been given out already. */
hit *tail_hit(const tail *tail, size_t position);

/* Lets go of its records but for those positions: always, or only if it has many. */
void tail_empty(tail *tail, size_t first, size_t last);
void tail_trim(tail *tail, size_t first, size_t last, size_t most_memory);
