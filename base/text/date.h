/* Dates of any precision, as the span of days that they cover. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Both ends are written YYYYMMDD and are inclusive. Every month is taken to end on day 31. */
typedef struct {
    int first;
    int last;
} date_span;

enum { DATE_YEAR = 10000 }; /* an end divided by this is its year */
enum { NEW_YEAR = 101, YEARS_END = 1231 };

/* Reads exactly YYYY, YYYY-MM or YYYY-MM-DD, or a year that ends in masks (19??, 19*). */
bool date_parse(const char *text, date_span *span);

/* Finds the first date in free text such as "c1921." or "2020-05-01T10:00:00Z". */
bool date_find(const char *text, date_span *span);

/* YYYY, YYYY-MM or YYYY-MM-DD, for a span of one year, month or day. */
const char *date_write(arena *arena, date_span span);

bool date_is_whole_years(date_span span);
