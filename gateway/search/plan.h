/* One search as it is to be run, once its result sets and sort keys have been worked out. */
#pragma once

#include "gateway/search/incoming.h"
#include "gateway/search/request.h"

enum { SCOPE_SIZE = 33 };

typedef struct {
    const database_settings *database;
    GPtrArray *breakers; /* one for each of the database's sources */
    source_query asked;
    const char *query_text; /* see set_label */
    const char *asked_text; /* the same with the ids of its result sets, and not their queries */

    /* A digest of the database, of those of its sources that the caller may use, and of their
     * settings. A result set is of no use in another scope. */
    const char *scope;
    tasks *tasks;
    incoming_replies *incoming;
} search_plan;
