/* Takes each request through the steps before its service: overload control, and working out the
 * caller. Rights come from the newest config for every request, however old its session is. */
#pragma once

#include "gateway/frontends/z3950/operation.h"

/* The operation has its request. It is answered later. */
void z_dispatch(z_operation *operation);
