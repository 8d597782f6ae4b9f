/* Finds which of Solr's fields an index searches. */
#pragma once

#include "cql/solr/writer.h"

/* Refuses the clause's index. `why` is said of the field with that name. */
void solr_refuse_fields(solr_writer *w, const cql_match *match, const char *why, const char *name);

/* Adds the fields of a list such as "title^3 title_alt", which may be NULL. */
void solr_add_fields(solr_writer *w, solr_fields *fields, const char *list);

/* Gives such a list for an index, or NULL. */
const char *solr_fields_for(const solr_writer *w, const char *index);

/* Gives the fields that the clause searches, and refuses it if one cannot be searched. */
solr_fields solr_fields_of_clause(solr_writer *w, const cql_match *match);
