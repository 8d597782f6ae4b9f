/* How well a record answers a query. It goes by the record alone, so that scores from different
 * sources can be compared. */
#pragma once

#include "cql/keywords.h"
#include "records/record.h"

/* Higher is better. */
int relevance_of(record *record, const keywords *wanted);
