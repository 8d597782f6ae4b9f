/* Writes ranges of years for Solr's fields of numbers, times or text. */
#pragma once

#include "cql/solr/writer.h"

/* Gives the query for one part of a clause on dates, or for both bounds of `within`. */
const char *solr_write_years(solr_writer *w, const cql_match *match, solr_fields fields,
                             const cql_word *part);
