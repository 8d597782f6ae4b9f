/* Turns a sort order and a record into a key that compares with strcmp(). A store and the gateway
 * make the same keys, so their sorted lists can be merged. */
#pragma once

#include "base/diag.h"
#include "records/filing.h"

/* What to do with a record that lacks the value to be sorted by. */
typedef enum {
    MISSING_LAST,  /* It goes last, whichever the direction. */
    MISSING_HIGH,  /* It counts as the highest value. */
    MISSING_LOW,   /* It counts as the lowest value. */
    MISSING_OMIT,  /* It is left out. */
    MISSING_FAIL,  /* The search fails. */
    MISSING_VALUE, /* It is sorted as if it had `missing_value`. */
} missing_action;

enum { MAX_SORT_KEYS = 4, SORT_TEXT_SIZE = 64 };

typedef struct {
    filing_field field;
    bool descending;
    bool respects_case;
    bool ignores_accents;
    missing_action missing;
    char missing_value[SORT_TEXT_SIZE];
    char locale[SORT_TEXT_SIZE]; /* It is "" for Unicode's default order. */
} sort_key;

static inline bool sort_key_puts_missing_first(const sort_key *key)
{
    return key->missing == (key->descending ? MISSING_HIGH : MISSING_LOW);
}

/* It holds no pointers, so that it can be copied to a worker. */
typedef struct {
    sort_key keys[MAX_SORT_KEYS];
    size_t count; /* It is 0 if there is no sorting. */
} sort_order;

/* Whether ICU has a collation for a locale such as "cs" or "zh-u-co-stroke". */
bool sort_locale_is_known(const char *locale);

/* Returns a text that is equal for equal orders, and for no others. The caller frees it. */
char *sort_order_describe(const sort_order *order);

/* Only one thread at a time may use a sorter. */
typedef struct sorter sorter;
sorter *sorter_new(const sort_order *order);
void sorter_free(sorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sorter, sorter_free)

/* Returns the key, which the caller frees. Returns NULL for a record that is to be left out, and
 * also sets `*problem` if that must fail the search. */
char *sorter_key(sorter *sorter, const filing *values, diag **problem);
