/* Finds out whether a catalogue can be searched for a DOI, a URN, an OCLC number or a national
 * bibliography number. Those have no index of their own, so a catalogue that leaves them out of its
 * general ones finds nothing, and reports no error. In a trial, it is asked for a number that one
 * of its own records has. */
#pragma once

#include "cli/batch/sought.h"
#include "gateway/search/searcher.h"

typedef struct number_trials number_trials;

/* The searcher must outlive it. Freeing it cancels the trials that are under way. */
number_trials *number_trials_new(searcher *searcher);
void number_trials_free(number_trials *trials);

/* Begins the trials that a row's page needs and has not had. Returns whether any is under way. */
bool number_trials_begin(number_trials *trials, const sought *wanted, const result_page *page);

bool number_trials_are_running(const number_trials *trials);

/* Says why the source may have what the row seeks although it finds nothing, or returns NULL. */
const char *number_trials_doubt(const number_trials *trials, const sought *wanted,
                                const source_settings *source);
