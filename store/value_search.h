/* Finds the rows that have a value in a range, as for `title > m`. Reading a row's words takes
 * long, but a value's first word nearly always decides, and the index says which words begin
 * values. */
#pragma once

#include "store/postings_search.h"

/* The test is a TEST_VALUES. */
row_set *value_search(store *store, const condition *test, GError **error);
