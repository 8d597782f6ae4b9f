/* One search as it is to be run, once its result sets and sort keys have been worked out. */
#pragma once

#include "gateway/search/request.h"

typedef struct {
    const database_settings *database;
    GPtrArray *breakers; /* one for each of the database's sources */
    question question;
    const char *query_text; /* see set_label */
} search_plan;
