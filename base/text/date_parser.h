/* Dates as people and spreadsheets write them. */
#pragma once

#include "base/text/date.h"

typedef enum { DATES_UNSTATED, DATES_DAY_FIRST, DATES_MONTH_FIRST } date_order;

/* Returns NULL, or else what is wrong, to follow the text in a message. `order` is for a date such
 * as 01/02/2024, which is never guessed. */
const char *date_parse_typed(const char *text, date_order order, date_span *span);

/* The first month in such as "Vol. 3 (Sept. 2000)", "2000年9月" or "2000-09-15"; 0 for none. */
int date_month_in(const char *text);
