/* Questions to one source, one at a time, through the back end that will later search it. */
#pragma once

#include "cql/to_cql.h"
#include "gateway/config/config.h"

typedef struct {
    const config *config;
    arena *arena;
    loop *loop;
    /* They may be changed between trials; those that shape a session, before trials_reopen(). */
    source_settings *settings;
    source *source;
    size_t count;
    unsigned silences; /* in a row */
    bool is_ended;     /* by a signal or by silence; every further trial fails at once */
} trials;

typedef struct {
    diag *problem;
    size_t hits;
    GPtrArray *records; /* those that can be read */
    size_t most_at_once;
    bool is_sorted;
    size_t terms;
} outcome;

void outcome_clear(outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outcome, outcome_clear)

bool trials_reopen(trials *trials, GError **error);
void trials_clear(trials *trials);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(trials, trials_clear)

/* Runs the loop until it is stopped, or for that long. */
void trials_wait(trials *trials, milliseconds time);

/* `asked` is without its query. */
outcome trials_ask(trials *trials, source_query asked, const char *cql, size_t count);
outcome trials_search(trials *trials, const char *cql, size_t count);
