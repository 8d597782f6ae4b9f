/* Where a Z39.50 target is, and how to sign in. */
#pragma once

#include "backends/source.h"

typedef struct {
    const char *host;
    int port;
    char **databases;
    size_t database_count;
    const char *user; /* these three may be NULL */
    const char *password;
    const char *group;
} z_address;

/* Whether it is z3950://host[:port]/db, or [tcp:]host:port/db as YAZ's users write it. */
bool z_is_address(const char *url);

bool z_address_read(arena *arena, const source_settings *settings, z_address *address,
                    GError **error);
