/* The XML schemas in which a client can have a hit, by SRU or by Z39.50. */
#pragma once

#include "gateway/config/config.h"
#include "gateway/search/hit.h"

typedef struct {
    const char *identifier;
    const record_format *format; /* It is NULL for OPAC XML, which needs all the hit's holders. */
    const user_schema *user;     /* The schema that XSLT makes from `format`, or NULL. */
} hit_schema;

/* Finds a schema by any of its names. The name NULL gives MARCXML. */
bool hit_schema_find(hit_schema *schema, const config *config, const char *name);

typedef struct {
    const hit_schema *schema;
    const hit *hit;
    record *record;   /* the hit's, to which writing may add a note */
    const char *link; /* the OpenURL that is to stand in the record; or NULL */
} shown_hit;

/* Writes one element, in a schema that is not a user's. */
void hit_schema_write(const shown_hit *shown, xml_writer *xml);

/* Returns one element in a user's schema, which the caller frees; or NULL if the stylesheet fails.
 */
char *hit_schema_transform(const shown_hit *shown, GError **error);
