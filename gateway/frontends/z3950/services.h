/* The services of the Z39.50 server. Each reads its kind of request, and sees that the operation is
 * answered. If the operation has a problem already, the reply is that diagnostic. */
#pragma once

#include "gateway/frontends/z3950/operation.h"

typedef void z_service_fn(z_operation *operation);

z_service_fn z_init_serve, z_search_serve, z_present_serve, z_scan_serve, z_sort_serve,
    z_delete_serve;

/* They are in the operation's arena, and empty for an anonymous client. */
credentials z_init_read_credentials(z_operation *operation);
