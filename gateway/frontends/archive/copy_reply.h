/* Sends one kept copy, so that it can run nothing and reach nothing outside the archive. Of the
 * site's own headers, only the type and a redirect's target are used. */
#pragma once

#include "gateway/frontends/archive/request.h"
#include "gateway/resolver/kept_copies.h"

/* Finishes the message, at once or later. The request and the copy must last as long as that. */
void copy_reply_send(exchange *exchange, const archive_request *request, const kept_copy *copy);
