/* Finding words and phrases in the index that postings.h describes. */
#pragma once

#include "cql/keywords.h"
#include "cql/sql/condition.h"
#include "store/row_set.h"
#include "store/store.h"

/* Whether the index is any help for a TEST_WORDS, and whether it finds exactly the matches. */
bool postings_narrow(const condition *test);
bool postings_decide(const condition *test);

/* Gives the rows of `words` that may match a test that the index narrows. */
row_set *postings_find(store *store, const condition *test, GError **error);

/* Gives the rows that have the tokens of a folded text, one after the other, in those fields. */
row_set *postings_find_text(store *store, const char *folded, cql_fields fields, GError **error);

/* A place, packed into one number with its row, so that a phrase's next word is at the next number.
 * A field cannot have 2^26 words, nor a store 2^31 records. */
enum { FIELD_SHIFT = 26, ROW_SHIFT = 32 };

typedef struct {
    gint64 packed; /* It comes first, for compare_ids(). */
    guint32 extent;
    guint8 tokens;
    bool is_typed;
} found_place;

/* Gives an array of found_place, in ascending order, with each place where the form begins in those
 * rows and fields. It gives no more than `*room`, which it lowers, and which ends at 0 if any are
 * missing. */
GArray *postings_find_places(store *store, const keyword_form *form, const GArray *rows,
                             cql_fields fields, size_t *room, GError **error);
