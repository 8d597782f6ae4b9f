/* Finds out who a caller is, and so what it may use; and turns away one that asks too often or
 * keeps guessing. */
#pragma once

#include "gateway/access/passwords.h"
#include "gateway/access/remote_address.h"
#include "gateway/server/routes.h"

typedef struct {
    expiring_table *table;
    passwords *passwords;
} auth;

/* Gives the exchange its caller and its view of the config, and then has the route serve it: at
 * once or later. */
void auth_admit(const auth *auth, exchange *exchange, const route *route, caller caller);
