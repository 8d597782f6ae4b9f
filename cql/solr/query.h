/* Translates a query to the language of Solr's standard parser. Whatever a user has typed is sent
 * in quotes or in a regular expression, with every special character escaped, so it never becomes
 * syntax, a local parameter or a macro. What Solr cannot do exactly is refused.
 *
 * Solr drops a stop word from a query without saying so, and finds nothing in a field that nobody
 * fills. Neither shows in its schema. So a translation may depend on controls, which are queries
 * that the back end runs over the whole index. Once their results are known, a second translation
 * refuses the clause that would have been answered wrongly. */
#pragma once

#include "cql/solr/target.h"

/* Returns the query, which the caller frees, or NULL and a diagnostic. Sort keys are left to the
 * caller. The controls that have not been run are added to `controls`, unless that is NULL, as
 * texts for it to free. */
char *cql_to_solr(const cql_query *query, const solr_target *target, GPtrArray *controls,
                  diag **problem);
