/* Failures outside a search (config, files, stores) are GErrors whose message is all there is. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SRUGATE_ERROR g_quark_from_static_string("srugate")

#define error_set(error, ...) g_set_error(error, SRUGATE_ERROR, 0, __VA_ARGS__)

/* The same as an expression that is false, for `return error_fail(...)`. */
#define error_fail(error, ...) (error_set(error, __VA_ARGS__), false)
