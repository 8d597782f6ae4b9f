/* One search as it is to be run. search_planner.c makes it from a request, by working out the sort
 * order and by replacing any result set in the query with that set's own query.
 *
 * A plan is valid only during the call that is given it. */
#pragma once

#include "backends/source.h"
#include "gateway/search/incoming_replies.h"

enum { SCOPE_SIZE = 33 };

typedef struct {
    const database_settings *database;
    GPtrArray *breakers; /* one for each of the database's sources */
    source_query asked;
    bool explains;           /* each hit is to say how it got its score */
    const char *query_text;  /* the query in CQL, without sorting and without result sets */
    const char *client_text; /* the same, but with the result sets' ids as they were sent */

    /* A digest of the database, of those of its sources that the caller may use, and of their
     * settings. A result set may be read only in the scope in which it was begun. */
    const char *scope;
    tasks *tasks;
    incoming_replies *incoming;
} search_plan;
