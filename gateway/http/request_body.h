/* Receives a request's body into its message, within the limits on size and memory. A form that
 * brings a file is divided into the file and the other fields as it comes. */
#pragma once

#include "gateway/http/message.h"

#include <microhttpd.h>

typedef struct {
    http_message *message;
    const config_limits *limits;
    struct MHD_PostProcessor *upload; /* or NULL */
    size_t limit;
    size_t received;
    bool is_dropped; /* It is too long, or there is no room for it. */
} request_body;

/* Call it when the headers have come. The body must not be moved afterwards. It returns the size of
 * the file that is expected, for which the client gets more time; or 0. */
size_t request_body_begin(request_body *body, http_message *message, const config_limits *limits,
                          struct MHD_Connection *handle, bool may_bring_file);

/* It is false if the headers announce so long a body that it is to be refused unread. */
bool request_body_is_wanted(const request_body *body);

void request_body_add(request_body *body, const char *bytes, size_t size);

/* No reply can be sent in the middle of a body. This says when to stop waiting for its end, and to
 * close the connection. */
bool request_body_is_far_too_long(const request_body *body);

/* It may be called again, and for a body that is only zeroed. */
void request_body_end(request_body *body);

/* If the body could not be kept, this refuses the request and returns false. */
bool request_body_check(const request_body *body);
