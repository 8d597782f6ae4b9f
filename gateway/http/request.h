/* One request, from its first line to the end of its reply, in libmicrohttpd's terms. While it
 * waits for its sources, its connection is suspended. */
#pragma once

#include "gateway/http/connection.h"

typedef struct http_request http_request;

/* `target` is as it was sent, which can be had only so early. */
http_request *http_request_begin(http_connection *conn, struct MHD_Connection *connection,
                                 const char *target);

/* For the headers, for each piece of the body, at its end, and after the connection is resumed. */
enum MHD_Result http_request_proceed(http_request *served, const char *path, const char *method,
                                     const char *version, const char *bytes, size_t *size);

/* Gives up what it is waiting for. */
void http_request_abandon(http_request *served);

void http_request_end(http_request *served);
