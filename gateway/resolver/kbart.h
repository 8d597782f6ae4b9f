/* Reads a KBART title list, in which a provider says which journals and books it supplies. Many
 * have been through a spreadsheet, so the reader forgives what that does to dates and numbers. */
#pragma once

#include "gateway/resolver/held_title.h"

/* One row. Its texts are clean. The held title's `keys` are left for the knowledge base to make
 * from `numbers`. */
typedef struct {
    held_title held;
    const char *numbers[2]; /* the print and the online ISSN or ISBN; or "" */
} kbart_row;

/* The row lasts only during the call. */
typedef void kbart_row_fn(void *context, const kbart_row *row);

typedef struct {
    size_t kept;
    size_t unreadable;      /* rows that were left out for a cell that could not be read */
    size_t without_century; /* those of them with a year that may be 19YY or 20YY */
} kbart_counts;

/* Calls `take` at once for each row that has full text. A row that cannot be read is logged with
 * its line, and left out. Fails if the file cannot be read, or has no KBART header. */
bool kbart_for_each_row(const holdings_settings *settings, kbart_row_fn *take, void *context,
                        kbart_counts *counts, GError **error);
