/* Searching, for the store's own code. */
#pragma once

#include "store/row_set.h"
#include "store/store.h"

/* Gives the hits. The condition must have been made in the scope for that kind. */
row_set *search_rows(store *store, record_kind kind, const condition *condition, GError **error);
