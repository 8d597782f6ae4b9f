/* Hits show that the charset of a query's terms was guessed rightly only if every hit needs those
 * terms. `salt or Mèuller` has hits whatever the guess, so its guessed terms are tried alone first.
 */
#pragma once

#include "cql/tree.h"

/* Gives a query for any of the terms that are not in ASCII. It gives NULL if the hits of the query
 * itself are enough to show that they were read rightly. */
cql_query *guessed_terms_query(const cql_query *query);
