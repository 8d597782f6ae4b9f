/* A circuit breaker, which switches a failing source off so that no client has to wait for it.
 *
 * After several failures in a row, the breaker sends the source a simple query of its own, because
 * the clients' queries may be to blame. Only if this trial fails too is the source skipped. It is
 * then tried again in the background, at growing intervals of up to 30 s, until it answers. */
#pragma once

#include "backends/source.h"
#include "base/io/histogram.h"

typedef struct breaker breaker;

/* The breaker takes over the source, and closes it when it is freed. */
breaker *breaker_new(loop *loop, tasks *tasks, source *source, size_t most_failures);
void breaker_free(breaker *breaker);

/* Cancels the trial, if one is pending. */
void breaker_halt(breaker *breaker);

/* How the source's fetches have gone since it was opened. source_search.c does the counting. */
typedef struct {
    histogram times;
    size_t errors;
    size_t timeouts;
    size_t skips;
    int narrower_need; /* see narrower_search.c */
} source_counters;
source_counters *breaker_counters(breaker *breaker);

/* How the source's latest fetch or trial went, and its latest failure. */
typedef struct {
    enum { HEALTH_UNTRIED, HEALTH_UP, HEALTH_DOWN } state;
    gint64 answer_time; /* Both times are timestamps, or 0 for never. */
    gint64 failure_time;
    diag *failure; /* It is NULL if there has been none, and has none of the source's secrets. */
} source_health;
const source_health *breaker_health(const breaker *breaker);

source *breaker_source(const breaker *breaker);

/* Why the source is being skipped, or NULL if it is not. */
const diag *breaker_fault(const breaker *breaker);

/* Tells the breaker how a fetch went. No problem, or one that is about the query, shows that the
 * source is alive. */
void breaker_note(breaker *breaker, const diag *problem);
