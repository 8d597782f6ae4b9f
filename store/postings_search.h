/* Finding words and phrases in the index that postings.h describes. */
#pragma once

#include "cql/keywords.h"
#include "cql/sql/condition.h"
#include "store/posting_list.h"
#include "store/row_set.h"
#include "store/store.h"

/* Whether the index is any help for a TEST_WORDS, and whether it finds exactly the matches. */
bool postings_narrow(const condition *test);
bool postings_decide(const condition *test);

/* Gives the rows of `words` that may match a test that the index narrows. */
row_set *postings_find(store *store, const condition *test, GError **error);

/* Whether a word of the query may be the same as a longer one that has been cut short. */
bool phrases_have_long_word(const cql_phrases *tree);

/* The words from `first` to `last` that fit a pattern for SQL's LIKE. */
typedef struct {
    const char *first;
    const char *last;
    const char *like;
} word_range;

/* Gives each piece of the postings of those words that any of the fields may have, in no order.
 * `take` must not use the store. */
typedef void word_postings_fn(void *context, const char *word, posting_reader postings);
bool postings_read_words(store *store, word_range words, cql_fields fields, word_postings_fn *take,
                         void *context, GError **error);

/* Gives the rows with a word that fits one with masks, at a place that has all those flags. It may
 * be wrong about the rows that the second function gives, which have a word that is cut short. */
row_set *postings_find_fitting(store *store, const char *word, cql_fields fields, unsigned flags,
                               GError **error);
row_set *postings_find_long_words(store *store, cql_fields fields, GError **error);

/* Gives the rows that either of those two gives, so that none with a fitting word is missing. */
row_set *postings_find_masked(store *store, const char *word, cql_fields fields, GError **error);

/* Gives the rows that have the tokens of a folded text, one after the other, in those fields. */
row_set *postings_find_text(store *store, const char *folded, cql_fields fields, GError **error);

/* A place, packed into one number with its row, so that a phrase's next word is at the next number.
 * A field cannot have 2^26 words, nor a store 2^31 records. */
enum { FIELD_SHIFT = 26, ROW_SHIFT = 32 };

typedef struct {
    gint64 packed; /* It comes first, for compare_int64(). */
    guint32 extent;
    guint8 tokens;
    bool is_typed;
    guint8 flags; /* Those of its last word: see posting_list.h. */
} found_place;

/* Gives an array of found_place, in ascending order, with each place where the form begins in those
 * rows and fields. It gives no more than `*room`, which it lowers, and which ends at 0 if any are
 * missing. */
GArray *postings_find_places(store *store, const keyword_form *form, const GArray *rows,
                             cql_fields fields, size_t *room, GError **error);

/* Merges two such arrays into `left`, and frees `right`. */
GArray *found_places_merge(GArray *left, GArray *right);
