/* Finding words in the full texts that texts.h describes. */
#pragma once

#include "cql/sql/condition.h"
#include "store/row_set.h"
#include "store/store.h"

/* Gives the records whose text matches a TEST_WORDS, whatever the test's fields are. */
row_set *text_search(store *store, const condition *test, GError **error);
