/* Failures outside a search (config, files, stores) are GErrors. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SRUGATE_ERROR g_quark_from_static_string("srugate")

/* The codes, for the few callers that must tell one failure from another. */
enum {
    ERROR_PLAIN,
    ERROR_PLACED,
    ERROR_UNREACHABLE,
    ERROR_TOO_COSTLY,
    ERROR_GONE,
    ERROR_CLAIMED,
    ERROR_UNUSUAL_LOSS,
    ERROR_DAMAGED,
    ERROR_TRY_AGAIN,
    ERROR_CHANGED,
    ERROR_XML_LIMIT
};

#define error_set(error, ...) g_set_error(error, SRUGATE_ERROR, ERROR_PLAIN, __VA_ARGS__)

/* The same as an expression that is false, for `return error_fail(...)`. */
#define error_fail(error, ...) (error_set(error, __VA_ARGS__), false)
