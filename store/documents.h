/* Most of documents.c is declared in describing.h. */
#pragma once

/* A location is looked up by this digest, since a URL may be too long for PostgreSQL's index. NULL
 * gives NULL. The caller frees it. */
char *digest_location(const char *location);
