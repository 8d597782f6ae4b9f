/* A source behind its breaker. After a few failures in a row it is skipped, so that no reader waits
 * for it, and is tried in the background until it answers. */
#pragma once

#include "backends/source.h"

typedef struct breaker breaker;

/* It takes over the source, and closes it when it is freed. */
breaker *breaker_new(loop *loop, source *source, size_t most_failures);
void breaker_free(breaker *breaker);

source *breaker_source(const breaker *breaker);

/* Why the source is being skipped, or NULL if it is not. */
const diag *breaker_fault(const breaker *breaker);

/* Tells how a fetch went. NULL, or an objection to the query, shows that the source is alive. */
void breaker_note(breaker *breaker, const diag *problem);
