/* Writes a line for each request of any protocol, in the Common Log Format. The milliseconds follow
 * it, and then the outcome of a search. docs/deployment.md describes the line. */
#pragma once

#include "gateway/access/caller.h"

/* Returns a descriptor, or -1. `path` is "-" for standard output. */
int access_log_open(const char *path, GError **error);

/* What a search has come to. usage_counts_add() makes it. */
typedef struct {
    const char *protocol; /* It is NULL if the request has begun no search. */
    const char *database;
    const char *query;
    bool has_failed;
    bool is_incomplete;
    size_t hits;           /* Those of the query as it was typed. */
    size_t corrected_hits; /* Those of a correction that was shown in its place; or 0. */
} logged_search;

/* The texts may have any bytes and any length: they are escaped and cut. */
typedef struct {
    const client_address *client;
    const char *user;       /* or NULL */
    const char *method;     /* Such as "GET" or "SEARCH". */
    const char *path;       /* Such as "/sru/books" or "/books". */
    const char *parameters; /* A query string without secrets, or NULL. */
    const char *version;    /* Such as "HTTP/1.1" or "Z39.50". */
    unsigned status;        /* HTTP's, or the nearest to it. */
    size_t bytes;
    milliseconds time;
    logged_search search; /* It may be left out. */
    bool shows_query;     /* Without it, `parameters` and the search's query are not written. */
} logged_request;

/* It does nothing if `log` is -1. */
void access_log_write(int log, const logged_request *logged);
