/* A source behind its breaker. After a few failures in a row it is sent a plain query, since the
 * readers' own queries may be to blame. If that fails too, it is skipped, so that no reader waits
 * for it, and is tried in the background until it answers. */
#pragma once

#include "backends/source.h"
#include "base/io/histogram.h"

typedef struct breaker breaker;

/* It takes over the source, and closes it when it is freed. */
breaker *breaker_new(loop *loop, tasks *tasks, source *source, size_t most_failures);
void breaker_free(breaker *breaker);

/* Gives up any trial that is out. */
void breaker_halt(breaker *breaker);

/* How its fetches have gone since it was opened. Branches keep it. */
typedef struct {
    histogram times;
    size_t errors;
    size_t timeouts;
    size_t skips;
} source_tally;
source_tally *breaker_tally(breaker *breaker);

source *breaker_source(const breaker *breaker);

/* Why the source is being skipped, or NULL if it is not. */
const diag *breaker_fault(const breaker *breaker);

/* Tells how a fetch went. NULL, or an objection to the query, shows that the source is alive. */
void breaker_note(breaker *breaker, const diag *problem);
