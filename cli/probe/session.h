/* Sends searches to one source, one at a time, through the back end that will later serve it. Each
 * call runs the loop until it has its result. */
#pragma once

#include "cql/to_cql.h"
#include "gateway/config/config.h"

typedef struct {
    const config *config;
    arena *arena;
    loop *loop;
    /* They may be changed between searches. A change to how the source is connected to needs
     * probe_session_reopen(). */
    source_settings *settings;
    source *source;
    size_t count;      /* How many searches and scans have been sent. */
    unsigned timeouts; /* How many of those in a row have had no answer. */
    bool is_ended; /* After a signal or too many timeouts, every further search fails at once. */
} probe_session;

typedef struct {
    diag *problem;
    size_t hits;
    GPtrArray *records; /* It has only those that can be read. */
    size_t most_at_once;
    bool is_sorted;
    size_t terms;
} probe_result;

void probe_result_clear(probe_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(probe_result, probe_result_clear)

bool probe_session_reopen(probe_session *session, GError **error);
void probe_session_clear(probe_session *session);

/* Runs the loop until it is stopped, or for that long. */
void probe_session_wait(probe_session *session, milliseconds time);

/* Searches or scans for `cql`, and gets up to `count` records or terms. `asked` gives all but the
 * query. */
probe_result probe_session_ask(probe_session *session, source_query asked, const char *cql,
                               size_t count);
probe_result probe_session_search(probe_session *session, const char *cql, size_t count);
