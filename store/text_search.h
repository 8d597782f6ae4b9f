/* Finding words in the full texts that texts.h describes. */
#pragma once

#include "cql/sql/condition.h"
#include "db/db.h"

/* Gives the set of the records whose text matches a TEST_WORDS, whatever the test's fields are. */
GArray *text_search(db *db, const condition *test, GError **error);
