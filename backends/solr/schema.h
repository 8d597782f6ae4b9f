/* What Solr's Schema API says about the fields of a core or collection. */
#pragma once

#include "cql/solr/target.h"

#include <jansson.h>

typedef struct solr_schema solr_schema;

/* Gives NULL if the reply has no schema. */
solr_schema *solr_schema_read(const json_t *reply);

/* Takes the names of the fields that one core's documents have, from a reply of the Luke handler.
 * Returns false if the reply has no such list, and then forgets those of the other cores too. */
bool solr_schema_add_used(solr_schema *schema, const json_t *reply);

void solr_schema_free(solr_schema *schema);

/* In each of these, the schema may be NULL. */

/* Gives the field with each document's id; or NULL. */
const char *solr_schema_key(const solr_schema *schema);

solr_type solr_schema_type(const solr_schema *schema, const char *field);

/* Whether it is known that no document has the field. */
bool solr_schema_is_empty(const solr_schema *schema, const char *field);

/* Gives the fields or patterns that are copied into a field, with spaces between them; or NULL. */
const char *solr_schema_copied_from(const solr_schema *schema, const char *field);

/* Gives the names of the fields that are declared or in use; or NULL. */
const GPtrArray *solr_schema_names(const solr_schema *schema);
