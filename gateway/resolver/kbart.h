/* A KBART title list. */
#pragma once

#include "gateway/config/linking.h"
#include "gateway/resolver/coverage.h"

/* One row. Its texts are clean, and "" where the row has none. */
typedef struct {
    const char *title;
    const char *numbers[2]; /* the print and the online ISSN or ISBN */
    const char *url;
    const char *title_id;
    const char *author;

    coverage coverage;
    bool is_book;
    bool is_free;
    bool is_selection; /* only some of its articles are there */
} kbart_row;

/* The row lasts only during the call. */
typedef void kbart_fn(void *context, const kbart_row *row);

/* Gives each row that offers full text. One that cannot be read is logged with its line, and left
 * out. It fails if the file is no title list. */
bool kbart_read(const holdings_settings *settings, kbart_fn *take, void *context, GError **error);
