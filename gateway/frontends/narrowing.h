/* The parameters by which a list is narrowed. Their names begin with "with-". */
#pragma once

#include "cql/facet.h"
#include "gateway/config/config.h"
#include "gateway/http/parameters.h"

/* A page counts the facets in no more than this many hits if it searches a catalogue. That is what
 * the first fetch brings, and a reader should not wait for more only for the sake of the facets. */
enum { SAMPLE_OF_A_CATALOGUE = 20 };

/* This one narrows to what is under a heading of the subject directory. */
#define HEADING_KEY "with-heading"

/* This one names sources that are left out, with spaces between them. */
#define WITHOUT_KEY "without"

/* The parameter that narrows by a facet. */
const char *narrowing_key(facet which);

bool narrowing_is_key(const char *name);

/* The value that the list is narrowed to, or NULL. */
const char *narrowing_value(const parameters *given, facet which);

/* The CQL that they add to the query, or NULL. */
const char *narrowing_clause(const parameters *given);

/* Gives those of the database's sources that HEADING_KEY and WITHOUT_KEY leave, for the caller to
 * free; or NULL if neither is given. */
GPtrArray *narrowing_sources(const parameters *given, const database_settings *database);

/* The database to search, which is that of one library if they name a source of `chosen`. It is
 * NULL if they name any other. */
const database_settings *narrowing_database(const parameters *given, const config *config,
                                            const database_settings *chosen);
