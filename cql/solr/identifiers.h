/* Writes ISBNs and other identifiers in the spellings that Solr's fields may have. */
#pragma once

#include "cql/solr/writer.h"

/* If the text is a standard number, adds it for the fields of that kind of number. */
void solr_add_standard_number(solr_writer *w, GPtrArray *any, const cql_match *match,
                              const char *text);

/* Adds each spelling of the identifier. */
void solr_add_identifiers(solr_writer *w, GPtrArray *any, const cql_match *match,
                          solr_fields fields, const char *text);
