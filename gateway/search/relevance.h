/* Scores how well a record answers a query. The score depends on the record alone, and not on the
 * rest of its source's results, so that scores from different sources can be compared. */
#pragma once

#include "cql/keywords.h"
#include "records/record.h"

/* Higher is better. */
int relevance_of(record *record, const query_keywords *wanted);
