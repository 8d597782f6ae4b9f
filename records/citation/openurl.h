/* Citations as OpenURL links. */
#pragma once

#include "records/citation/citation.h"
#include "records/record.h"

typedef struct {
    const char *url; /* it may have a query of its own */
    bool is_0_1;     /* and not the key/encoded-value form of Z39.88-2004 */
} link_resolver;

/* The link belongs to the record. */
const char *openurl_of(record *record, link_resolver resolver);
const char *openurl_for(arena *arena, const citation *cited, link_resolver resolver);

/* What follows the ? in a link of Z39.88-2004, which is also the title of a COinS. */
const char *openurl_context(arena *arena, const citation *cited);

/* A citation's values by their OpenURL keys, without "rft.". `title` is that of the journal or
 * book, as in 0.1. The names end with NULL; a value is NULL if it is not known. */
extern const char *const openurl_keys[];
const char *openurl_value(const citation *cited, const char *key);
