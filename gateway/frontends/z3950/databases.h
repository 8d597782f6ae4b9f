/* Finds the databases that a request names. The names are those of /sru/NAME, and "Default" stands
 * for /sru. Several of them are searched as one database that has all their sources. */
#pragma once

#include "gateway/config/config.h"

typedef struct {
    const char *const *names; /* ending with NULL */
    const database_settings **each;
    size_t count;
    const database_settings *searched;
    database_settings joined; /* Its `sources` are NULL unless it is the one that is searched. */
} z_databases;

/* `view` is the caller's config. The result needs it, the names and the arena, and must not be
 * moved. It must be cleared even after a failure. */
bool z_databases_find(z_databases *found, arena *arena, const config *view,
                      const char *const *names, diag **problem);
void z_databases_clear(z_databases *databases);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(z_databases, z_databases_clear)

/* Whether both have the same sources, in any order. */
bool z_databases_equal(const z_databases *a, const z_databases *b);

/* The client's name for the first of them that has the source. */
const char *z_databases_name_of(const z_databases *databases, const source_settings *source);
