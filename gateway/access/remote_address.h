/* Where a request comes from, as far as that can be believed. */
#pragma once

#include "gateway/config/config.h"

typedef struct {
    ip_address address; /* all zeros if it is not known */
    const char *client; /* what it is counted as */
    bool is_local;      /* it is on this machine, and no proxy is in use */
} caller;

/* `forwarded_for` is all of X-Forwarded-For, or "". `is_relayed` is whether it has any header of
 * that kind. */
caller caller_of(arena *arena, ip_address peer, const char *forwarded_for, bool is_relayed,
                 const config *config);

bool caller_header_is_relays(const char *name);
