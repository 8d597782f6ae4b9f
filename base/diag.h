/* Every layer says why a search cannot be answered with an SRU diagnostic. Failures outside a
 * search are GErrors: see error.h. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The numbers under info:srw/diagnostic/1/ that srugate raises itself. */
typedef enum {
    DIAG_SYSTEM = 1,
    DIAG_UNAVAILABLE = 2,
    DIAG_AUTHENTICATION = 3,
    DIAG_OPERATION = 4,
    DIAG_VERSION = 5,
    DIAG_PARAMETER_VALUE = 6,
    DIAG_PARAMETER_MISSING = 7,
    DIAG_PARAMETER = 8,
    DIAG_SYNTAX = 10,
    DIAG_QUERY_TOO_LONG = 12,
    DIAG_PARENTHESES = 13,
    DIAG_QUOTES = 14,
    DIAG_CONTEXT_SET = 15,
    DIAG_INDEX = 16,
    DIAG_INDEX_COMBINATION = 18,
    DIAG_RELATION = 19,
    DIAG_RELATION_MODIFIER = 20,
    DIAG_MODIFIER_COMBINATION = 21,
    DIAG_RELATION_AND_INDEX = 22,
    DIAG_TERM_TOO_LONG = 23,
    DIAG_ESCAPE = 26,
    DIAG_EMPTY_TERM = 27,
    DIAG_MASKING = 28,
    DIAG_TOO_MANY_MASKS = 30,
    DIAG_ANCHORING = 31,
    DIAG_ANCHOR_POSITION = 32,
    DIAG_STOP_WORDS = 35,
    DIAG_TERM_FORMAT = 36,
    DIAG_BOOLEAN = 37,
    DIAG_TOO_MANY_BOOLEANS = 38,
    DIAG_PROX = 39,
    DIAG_PROX_RELATION = 40,
    DIAG_PROX_DISTANCE = 41,
    DIAG_PROX_UNIT = 42,
    DIAG_PROX_COMBINATION = 44,
    DIAG_BOOLEAN_MODIFIER = 46,
    DIAG_QUERY_FEATURE = 48,
    DIAG_MASK_POSITION = 49,
    DIAG_RESULT_SETS = 50,
    DIAG_NO_RESULT_SET = 51,
    DIAG_SET_COMBINATION = 55,
    DIAG_PARTIAL = 59,
    DIAG_TOO_MANY_RECORDS = 60,
    DIAG_START_OUT_OF_RANGE = 61,
    DIAG_RECORD_UNAVAILABLE = 64,
    DIAG_SCHEMA = 66,
    DIAG_RECORD_NOT_IN_SCHEMA = 67,
    DIAG_RECORD_TOO_LARGE = 70,
    DIAG_PACKING = 71,
    DIAG_XPATH = 72,
    DIAG_SORT = 80,
    DIAG_SORT_SEQUENCE = 82,
    DIAG_TOO_MANY_TO_SORT = 83,
    DIAG_TOO_MANY_SORT_KEYS = 84,
    DIAG_SORT_PATH = 88,
    DIAG_SORT_DIRECTION = 90,
    DIAG_SORT_CASE = 91,
    DIAG_SORT_MISSING_ACTION = 92,
    DIAG_SORT_VALUE_MISSING = 93,
    DIAG_TWO_SORTS = 96,
    DIAG_STYLESHEETS = 110,
    DIAG_SCAN_POSITION = 120,
    DIAG_TOO_MANY_TERMS = 121,
    DIAG_DATABASE = 235,
} diag_code;

typedef struct {
    diag_code code;
    char *details; /* for programs: what the standard prescribes for this number, or NULL */
    char *reason;  /* for people */
    int bib1;      /* Z39.50's number, if the diagnostic was raised with one; otherwise 0 */
} diag;

diag *diag_new(diag_code code, const char *details, const char *reason, ...) G_GNUC_PRINTF(3, 4);
diag *diag_copy(const diag *problem);
void diag_free(diag *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(diag, diag_free)

/* Stores a new diagnostic in `*out`, unless one is there already: the first is the real cause. */
void diag_set(diag **out, diag_code code, const char *details, const char *reason, ...)
    G_GNUC_PRINTF(4, 5);

/* Calls diag_set() and evaluates to false, so that a function can `return diag_fail(...)`. */
#define diag_fail(...) (diag_set(__VA_ARGS__), false)

/* Moves a diagnostic into `*out`, or frees it if one is there already. */
void diag_move(diag **out, diag *problem);

/* These work like diag_set() and diag_fail(), with a number of Z39.50's Bib-1 set, from
 * <yaz/diagbib1.h>. The code is then SRU's nearest. A Z39.50 client gets `details` as the addinfo,
 * or the reason if that is NULL. */
void diag_set_bib1(diag **out, int bib1, const char *details, const char *reason, ...)
    G_GNUC_PRINTF(4, 5);
#define diag_fail_bib1(...) (diag_set_bib1(__VA_ARGS__), false)

/* Returns the standard's name for the number, followed by the reason. The caller frees it. */
char *diag_message(const diag *problem);

/* Whether the diagnostic objects to the query or its sorting, and does not report a failure. */
bool diag_is_about_query(const diag *problem);

/* Whether the diagnostic objects to the query or to another parameter, so that the request would
 * fail again if it were repeated. */
bool diag_is_about_request(const diag *problem);
