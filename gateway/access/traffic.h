/* What the server has in hand, for its limits; and what it has done, for its metrics. */
#pragma once

#include "base/io/histogram.h"
#include "base/memory_usage.h"

/* A number in all, and for each client. */
typedef struct {
    size_t all;
    GHashTable *by_client;
} headcount;

size_t headcount_of(const headcount *count, const char *client);
void headcount_add(headcount *count, const char *client, int amount);

typedef struct {
    histogram times;
    GHashTable *statuses; /* a count for each */
} route_tally;

typedef struct traffic {
    headcount connections;
    size_t kept_connections;
    headcount searches;
    memory_usage buffers; /* of requests and replies */
    GHashTable *routes;   /* of route_tally, by path */
    size_t reloads;
    size_t failed_reloads;
} traffic;

traffic traffic_new(void);
void traffic_clear(traffic *traffic);

/* `route` is a static text. */
void traffic_note(traffic *traffic, const char *route, unsigned status, milliseconds time);
