/* Writes a line for each request, in the Common Log Format with the milliseconds after it. */
#pragma once

#include "gateway/http/message.h"

/* Returns a descriptor, or -1. `path` is "-" for standard output. */
int access_log_open(const char *path, GError **error);

typedef struct {
    const http_message *message;
    const char *path; /* As it was sent. */
    const char *version;
    unsigned status;
    size_t bytes;
    milliseconds time;
    bool shows_query;
} logged_request;

void access_log_write(int log, const logged_request *logged);
