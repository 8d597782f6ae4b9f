/* Where a source's records are, however its address is spelled. It is used to find two sources that
 * reach the same records, so that a restriction on one also holds for the other. It errs towards
 * taking two for the same, and looks up no host name. */
#pragma once

#include "backends/source.h"

typedef struct source_location {
    arena *arena;         /* It holds all of this. */
    GPtrArray *databases; /* It has a text that identifies each file or database. */
    /* Its name is case-folded and has no quotes. It is NULL if the source has all the records of
     * its databases. */
    const char *table;
} source_location;

/* Asks the source's back end. */
source_location *source_location_new(const source_settings *source);
void source_location_free(source_location *location);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(source_location, source_location_free)

/* Whether one source can give any of the other's records. */
bool source_locations_overlap(const source_location *one, const source_location *other);

/* ---- For a back end's `locate` method ---- */

/* The parts of an address, without percent-encoding. A part that is absent is "". */
typedef struct {
    const char *user;
    const char *host;
    const char *port;
    const char *path; /* It has no slash at either end. */
    const char *query;
} address_parts;

/* `user`, unless it is NULL, takes the place of any user in the URL. */
address_parts address_split(arena *arena, const char *url, const char *user);

/* Does the same for an http address, whose path loses its segments . and .., as it does when curl
 * sends a request. */
address_parts address_split_http(arena *arena, const char *url, const char *user);

/* Adds a file, which is the same as any link to it. */
void location_add_file(source_location *location, const char *path);

/* Adds the database that the path names. The scheme does not count, since a server such as Zebra
 * offers one database by both Z39.50 and SRU. */
void location_add_database(source_location *location, address_parts parts);

/* Adds each database of a path that may list several, as in host/books+serials. */
void location_add_databases(source_location *location, address_parts parts);
