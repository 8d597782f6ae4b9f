/* Asks each store of the subject directory what it has under the headings. */
#pragma once

#include "backends/store/subject_index.h"
#include "gateway/search/searcher.h"

typedef struct {
    source_report report; /* Only its `source` and `state` are set. */
    subject_index *index; /* It is NULL if the store has not answered. */
} store_subjects;

/* It gets an array of store_subjects, and may keep a reference to that. */
typedef void subject_counts_fn(void *context, GArray *stores);

/* Calls `done` later, unless it is cancelled. It asks those of the sources that have a thesaurus.
 * The config of the sources must last until the indexes are freed. */
pending_search *subject_counts_begin(searcher *searcher, const GPtrArray *sources,
                                     const char *caller, subject_counts_fn *done, void *context);

/* How many documents the stores have under a heading together. Any thread may call it. */
size_t subject_counts_sum(const GArray *stores, heading_number heading);
