/* A journal or book that the library has online. */
#pragma once

#include "gateway/config/linking.h"
#include "gateway/resolver/coverage.h"

/* One row of a KBART file. A text that the row lacks is "". */
typedef struct {
    const holdings_settings *file;
    const char *title;
    const char *url;
    const char *title_id;
    const char *author;
    const char *editor;
    guint64 keys[2]; /* for its print and online ISSN or ISBN; 0 for one that it lacks */
    coverage coverage;
    gint16 print_year; /* of a book; 0 if it is not known */
    gint16 online_year;
    bool is_book;
    bool is_free;
    bool is_selection; /* only some of its articles are there */
} held_title;
