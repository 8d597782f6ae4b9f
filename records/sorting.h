/* Sort orders, as keys that compare with strcmp(). A store and the gateway make the same keys. */
#pragma once

#include "base/diag.h"
#include "records/filing.h"

typedef enum {
    MISSING_LAST, /* in either direction */
    MISSING_HIGH,
    MISSING_LOW,
    MISSING_OMIT,
    MISSING_FAIL,
    MISSING_VALUE,
} missing_action;

enum { MAX_SORT_KEYS = 4, SORT_TEXT_SIZE = 64 };

typedef struct {
    filing_field field;
    bool descending;
    bool respects_case;
    bool ignores_accents;
    missing_action missing;
    char missing_value[SORT_TEXT_SIZE];
    char locale[SORT_TEXT_SIZE]; /* "" for the order that Unicode gives all languages */
} sort_key;

/* It holds no pointers, so that it can be copied to a worker. */
typedef struct {
    sort_key keys[MAX_SORT_KEYS];
    size_t count; /* 0 if there is no sorting */
} sort_order;

/* Whether ICU has a collation for a locale such as "cs" or "zh-u-co-stroke". */
bool sort_locale_is_known(const char *locale);

/* A text that is the same for orders that are. The caller frees it. */
char *sort_order_describe(const sort_order *order);

/* For one thread at a time. */
typedef struct sorter sorter;
sorter *sorter_new(const sort_order *order);
void sorter_free(sorter *sorter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sorter, sorter_free)

/* The key, which the caller frees. NULL for a record that is to be left out; with a diagnostic if
 * that fails the search. */
char *sorter_key(sorter *sorter, const filing *values, diag **problem);
