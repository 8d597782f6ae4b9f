/* Scans catalogues around a query's doubted words. Each catalogue gets three scans at most, one
 * after the other, and a second for all of them.
 *
 * Many catalogues cannot scan, and some hang on it, so a failure here is not told to the breaker.
 * The catalogue is instead spared that caller's scans of that index for ten minutes. */
#pragma once

#include "gateway/search/corrections/correction_guesses.h"
#include "gateway/search/corrections/correction_search.h"

typedef struct correction_scans correction_scans;

/* Adds the terms to `guesses` as they come, and calls `done` later, unless it is freed first. */
correction_scans *correction_scans_begin(const correction_spec *spec, correction_guesses *guesses,
                                         loop_fn *done, void *context);

/* It may be called from `done`. */
void correction_scans_free(correction_scans *scans);
