/* Finds the rows that may match a test with masks or prox. Reading a row's words takes long, so for
 * a single word with masks, and for two words near each other, the index settles most of them. */
#pragma once

#include "store/postings_search.h"

/* Gives rows that match, and in `*unsure` those that the pattern's regex must check. The index must
 * narrow the test. After a failure, both are NULL. */
row_set *candidates_find(store *store, const condition *test, row_set **unsure, GError **error);
