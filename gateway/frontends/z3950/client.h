/* What is known of a client between its requests: who it is, what it has agreed to in its Init, and
 * its result sets. It points into no config, since it outlasts reloads. */
#pragma once

#include "base/io/ip_address.h"
#include "gateway/frontends/z3950/named_sets.h"

typedef struct {
    ip_address peer;
    char *name;          /* see client_name() */
    const char *refusal; /* Why it is only to be told to come back later; or NULL. */

    int version; /* 2 or 3; it is 0 until an Init has been accepted */
    size_t message_size;
    size_t record_size;
    bool wants_sort_count;
    const char *charset; /* The one that it has negotiated, a lasting name; or NULL. */
    bool wants_records_in_charset;
    char *user;          /* or NULL */
    char *password_hash; /* The user's, when it signed in. */

    named_sets sets;
} z_client;

z_client z_client_new(ip_address peer);
void z_client_clear(z_client *client);
