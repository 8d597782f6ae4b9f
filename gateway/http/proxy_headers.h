/* Who a request is from and where it was sent, by its headers and any proxy that is trusted. */
#pragma once

#include "gateway/http/connection.h"

caller addresses_find_caller(const exchange *request, const http_connection *conn,
                             struct MHD_Connection *connection);

/* Where the gateway's own links begin. NULL if the request's Host is not fit to be put in one. */
const char *addresses_find_base(const exchange *request, const http_connection *conn);
