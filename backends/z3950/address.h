/* Reads from a source's settings where its Z39.50 target is, and how to sign in to it. */
#pragma once

#include "backends/z3950/settings.h"
#include "base/io/tls.h"

typedef struct {
    const char *host;
    int port;
    tls_trust *trust; /* NULL without TLS; the caller frees it */
    char **databases;
    size_t database_count;
    const char *user;     /* may be NULL */
    const char *password; /* may be NULL */
    const char *group;    /* may be NULL */
    const z3950_settings *settings;
} z_address;

bool z_address_read(arena *arena, const source_settings *settings, z_address *address,
                    GError **error);
