/* What has been found for one row of a batch, and who has not answered. */
#pragma once

#include "cli/batch/list_file.h"
#include "cli/batch/number_trials.h"
#include "gateway/search/holders/holder_search.h"

/* docs/batch.md says what each means. */
typedef enum { ROW_FOUND, ROW_DOUBTFUL, ROW_NOT_FOUND, ROW_UNKNOWN, ROW_BAD, ROW_STATES } row_state;

/* Such as "not found". */
const char *row_state_name(row_state state);

typedef struct {
    const source_settings *source;
    const char *reason;
} missing_source;

typedef struct {
    arena *arena; /* It is the row's, and is not freed with the answer. */
    row_state state;
    size_t count;     /* Of hits, with duplicates counted once. */
    bool is_exact;    /* Otherwise the count is at most that. */
    hit *best;        /* With the holders; or NULL. */
    const char *note; /* or NULL */
    missing_source *missing;
    size_t missing_count;
} row_answer;

void row_answer_clear(row_answer *answer);

void row_answer_refuse(row_answer *answer, const char *fault);
void row_answer_add_missing(row_answer *answer, const source_settings *source, const char *reason);

/* Reads the first page of a row's search. For an identifier, its records must not have been merged,
 * since each is tested. Add any sources that were not asked before this. */
void row_answer_read(row_answer *answer, const sought *wanted, const result_page *page,
                     const number_trials *trials);

/* Says that the hit has the row's title, and that no hit has its author too. */
void row_answer_doubt_author(row_answer *answer);

/* Takes what holder_search_begin() has found for the best hit. */
void row_answer_read_holders(row_answer *answer, const result_page *one);

/* Whether the row is sound, and every source that is not optional has answered. */
bool row_answer_is_complete(const row_answer *answer);
