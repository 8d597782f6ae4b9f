/* How many requests and reloads there have been since the gateway started, for its metrics. */
#pragma once

#include "base/io/histogram.h"

typedef struct {
    histogram times;
    GHashTable *statuses; /* A count for each HTTP status. */
} route_counts;

typedef struct {
    GHashTable *routes; /* of route_counts, by path */
    size_t reloads;
    size_t failed_reloads;
} request_counts;

request_counts request_counts_new(void);
void request_counts_clear(request_counts *counts);

/* `route` is a static text. */
void request_counts_add(request_counts *counts, const char *route, unsigned status,
                        milliseconds time);
