/* A line for each request, in the Common Log Format with the milliseconds after it. */
#pragma once

#include "gateway/frontends/exchange.h"

/* Returns a descriptor, or -1. `path` is "-" for standard output. */
int access_log_open(const char *path, GError **error);

typedef struct {
    const exchange *exchange;
    const char *address;
    const char *path; /* as it was sent */
    const char *version;
    unsigned status;
    size_t bytes;
    milliseconds time;
} access_entry;

void access_log_write(int log, const access_entry *entry);
