/* Reads SRU 2.0's parameters for facets. */
#pragma once

#include "gateway/http/parameters.h"
#include "gateway/search/facets.h"

/* No value is given that stands further down its facet than this. */
enum { MOST_FACET_VALUES = 10000 };

typedef struct {
    bool is_asked;
    size_t limits[FACET_COUNT]; /* How many values of each facet are wanted, which may be 0. */
    size_t start;
    bool by_text; /* The values are to be in alphabetical order, and not by their counts. */
} facet_request;

bool facet_request_read(const parameters *given, facet_request *request, diag **problem);

/* Gives the values that stores must count for the request. */
facet_selection facet_request_selection(const facet_request *request);
