/* Converts between a language's MARC code and the forms that Solr's fields may have. */
#pragma once

#include "cql/solr/writer.h"

/* Gives the MARC code for a language as Solr has it, if a search for that code finds it; and
 * otherwise the text itself. */
const char *solr_language_value(arena *arena, const char *stored);

/* Adds each code and name of the language. */
void solr_add_languages(solr_writer *w, GPtrArray *any, const cql_match *match, solr_fields fields,
                        const char *text);
