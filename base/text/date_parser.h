/* Reads dates as people and spreadsheets write them, such as "15.3.1997", "March 15th, 1997" and
 * "1997年3月15日". Months may be named in English or Czech. */
#pragma once

#include "base/text/date.h"

typedef enum { DATES_UNSTATED, DATES_DAY_FIRST, DATES_MONTH_FIRST } date_order;

/* Returns NULL on success. Otherwise it returns words such as "is not a date", to follow the text
 * in a message. A date such as 01/02/2024 is read only if `order` is stated. */
const char *date_parse_typed(const char *text, date_order order, date_span *span);

/* Returns the first month in "Vol. 3 (Sept. 2000)", "2000年9月" or "2000-09-15"; or 0. */
int date_month_in(const char *text);
