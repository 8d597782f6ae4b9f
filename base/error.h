/* Failures outside a search, such as those of the config, files and stores, are GErrors. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SRUGATE_ERROR g_quark_from_static_string("srugate")

/* The codes, for the few callers that must tell one failure from another. */
enum {
    ERROR_PLAIN,
    ERROR_HAS_LOCATION, /* the message already begins with a file and a line */
    ERROR_NOT_RECORDS,  /* a file is of a kind that never holds records, such as PDF */
    ERROR_UNREACHABLE,  /* the database connection failed, and another might work */
    ERROR_TOO_COSTLY,   /* the work or the input exceeds a limit */
    ERROR_GONE,         /* the store or document does not exist */
    ERROR_OLD_FORMAT,   /* the store must be upgraded before it can be searched */
    ERROR_LOCKED,       /* another harvest of the source holds the lock */
    ERROR_UNUSUAL_LOSS, /* a harvest missed so many records that it kept them */
    ERROR_DAMAGED,      /* what a store holds is corrupt */
    ERROR_TRY_AGAIN,    /* a transaction that only reads should be begun again */
    ERROR_EMPTY,        /* a file holds no record */
    ERROR_CHANGED,      /* a file changed or failed while it was being read */
    ERROR_XML_LIMIT     /* a document exceeds a limit of the XML parser */
};

#define error_set(error, ...) g_set_error(error, SRUGATE_ERROR, ERROR_PLAIN, __VA_ARGS__)

/* Works like error_fail(), with one of the codes. */
#define error_fail_as(error, code, ...)                                                            \
    (g_set_error(error, SRUGATE_ERROR, code, __VA_ARGS__), false)

/* Calls error_set() and evaluates to false, so that a function can `return error_fail(...)`. */
#define error_fail(error, ...) (error_set(error, __VA_ARGS__), false)
