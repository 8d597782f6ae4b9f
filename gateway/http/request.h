/* One request in libmicrohttpd's terms, from its first line to the end of its reply. It receives
 * the body and sends the reply of an http_message. While the reply is being prepared, the
 * connection is suspended. */
#pragma once

#include "gateway/http/connection.h"

typedef struct http_request http_request;

/* `target` is the path and query as they were sent, which libmicrohttpd shows only this early. */
http_request *http_request_begin(http_connection *connection, const char *target);

/* libmicrohttpd calls this after the headers, for each piece of the body, at the end of the body,
 * and whenever the connection is resumed. */
enum MHD_Result http_request_proceed(http_request *request, const char *path, const char *method,
                                     const char *version, const char *bytes, size_t *size);

/* Takes the request from the server's `resuming` queue, if it is there, and has libmicrohttpd go on
 * with it. */
void http_request_resume_now(http_request *request);

/* Cancels whatever the reply is waiting for. */
void http_request_cancel(http_request *request);

void http_request_end(http_request *request);
