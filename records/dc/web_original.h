/* Reads from a record of a described or crawled document where the original is, or was.
 *
 * An original that has gone has no address among the record's identifiers, so that nothing offers
 * it as a link. Each former address is in a statement of rights, which also survives in simple DC:
 *
 *     No longer online since 2026-03-14 at https://journal.example.org/7/salt.pdf */
#pragma once

#include "records/dc/dc.h"

/* The id of a record that a crawl has made begins with this. */
#define CRAWLED_ID_PREFIX "web-"

/* Its texts are in the record's arena, and its lists end with NULL. */
typedef struct {
    const char **addresses; /* Where it is; or if it has gone, where it was. A DOI is not one. */
    const char **urns;      /* Its URN:NBNs. */
    const char *md5;        /* In hexadecimal; or NULL. */
    const char *sha256;
    const char *gone_since; /* A day, as YYYY-MM-DD; or NULL if it has not gone. */
} web_original;

web_original web_original_of(const dc_record *dc);

/* Whether the record has both the checksum of a document and an address of it. */
bool web_original_is_in(const dc_record *dc);

/* Makes the statement for one address. `since` is in seconds since 1970. */
dc_value web_original_gone_statement(arena *arena, const char *address, gint64 since);

/* Gives the address in such a statement; or NULL for any other text. */
const char *web_original_former_address(const char *text);
