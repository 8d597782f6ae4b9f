/* Lets the scripts of the origins in cors: read replies. */
#pragma once

#include "gateway/http/message.h"

/* Adds the headers to a reply, which may be that to a preflight request. `origins` may be NULL. */
void cors_add_headers(http_message *message, name_list origins);
