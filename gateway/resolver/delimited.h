/* Rows of text with tabs, commas or semicolons between the cells, as spreadsheets save them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *next;
    const char *end;
    char separator;
    size_t line; /* on which the last row began */
    size_t next_line;
    GString *texts;
    GArray *starts;
} delimited;

delimited delimited_new(const char *text, size_t length, char separator);
void delimited_clear(delimited *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(delimited, delimited_clear)

bool delimited_next(delimited *rows);

/* Without the space around it, until the next row; "" past the row's end. */
const char *delimited_cell(const delimited *rows, size_t column);
