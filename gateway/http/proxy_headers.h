/* Where a request comes from and which address it was sent to, by its headers. What a proxy says is
 * believed only if the config lists that proxy. */
#pragma once

#include "gateway/http/connection.h"

client_address proxy_headers_find_client(arena *arena, const http_connection *connection,
                                         const config *config);

/* Where the gateway's own links begin. NULL if the request's Host is not fit to be put in a link.
 */
const char *proxy_headers_find_base_url(const http_message *message,
                                        const http_connection *connection, const config *config);
