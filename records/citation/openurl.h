/* Writes citations as OpenURL links. */
#pragma once

#include "records/citation/citation.h"
#include "records/record.h"

typedef struct {
    const char *url; /* The resolver's address, which may have a query of its own. */
    bool is_0_1;     /* It takes OpenURL 0.1, and not Z39.88-2004. */
} link_resolver;

/* The link belongs to the record. */
/* Only a bibliographic record has a link. For any other, openurl_of() gives NULL. */
const char *openurl_of(record *record, link_resolver resolver);
const char *openurl_for(arena *arena, const citation *cited, link_resolver resolver);

/* Returns the query of a Z39.88-2004 link, without the "?". A COinS has this as its title. */
const char *openurl_context(arena *arena, const citation *cited);

/* The keys that openurl_value() knows, such as "atitle", without "rft.". The list ends with
 * NULL. */
extern const char *const openurl_keys[];

/* Returns a citation's value for a key, or NULL. As in OpenURL 0.1, "title" is that of the journal
 * or the book. */
const char *openurl_value(const citation *cited, const char *key);
