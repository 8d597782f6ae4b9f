/* Writes the words, phrases and whole values that Solr is asked for. */
#pragma once

#include "cql/solr/writer.h"

/* Adds a whole value, which may have masks. */
void solr_add_value(solr_writer *w, GPtrArray *any, const cql_match *match, const solr_field *field,
                    const char *text, bool ignores_case);

/* Adds a word or phrase of a clause on an index of words. */
void solr_add_texts(solr_writer *w, GPtrArray *any, const cql_match *match, solr_fields fields,
                    const char *text);
