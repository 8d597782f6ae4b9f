/* A date of any precision is kept as the span of days that it covers. So 1999 is 19990101 to
 * 19991231, and dates are compared as numbers. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Both ends are written YYYYMMDD and are inclusive. Every month is taken to end on day 31. */
typedef struct {
    int first;
    int last;
} date_span;

enum { DATE_YEAR = 10000 };                /* YYYYMMDD divided by this is the year */
enum { NEW_YEAR = 101, YEARS_END = 1231 }; /* the first and last MMDD of a year */

/* Reads exactly YYYY, YYYY-MM or YYYY-MM-DD, or a year that ends in masks (19??, 19*). */
bool date_parse(const char *text, date_span *span);

/* Finds the first date in free text such as "c1921." or "2020-05-01T10:00:00Z". A year from 100
 * to 999 is found only if it has four digits, and the text is nothing but the date. */
bool date_find(const char *text, date_span *span);

/* Returns the year that date_find() finds, in four digits; or NULL. `text` may be NULL. */
const char *date_find_year(arena *arena, const char *text);

/* Writes YYYY, YYYY-MM or YYYY-MM-DD, for a span of one year, month or day. */
const char *date_write(arena *arena, date_span span);

bool date_is_whole_years(date_span span);
