#pragma once

#include <glib.h>

/* For sorting and searching: compares two gint64, or two structs that begin with one. */
static inline int compare_int64(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}
