/* One request, from its first line to the end of its reply, in libmicrohttpd's terms. While it
 * waits for its sources, its connection is suspended. */
#pragma once

#include "gateway/http/connection.h"

typedef struct visit visit;

/* `target` is as it was sent, which can be had only so early. */
visit *visit_begin(guest *guest, struct MHD_Connection *connection, const char *target);

/* For the headers, for each piece of the body, at its end, and after the connection is resumed. */
enum MHD_Result visit_proceed(visit *visit, const char *path, const char *method,
                              const char *version, const char *bytes, size_t *size);

/* Gives up what it is waiting for. */
void visit_abandon(visit *visit);

void visit_end(visit *visit);
