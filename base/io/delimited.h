/* Reads rows of text with tabs, commas or semicolons between the cells, as spreadsheets save them.
 * A cell may be in double quotes. No text is an error: a stray quote is a character like any other.
 */
#pragma once

#include "base/io/input_file.h"

/* It takes the place of a NUL, which would hide the rest of its cell. */
#define DELIMITED_NUL '\x1A'

typedef struct {
    /* The caller may change these before it reads. */
    size_t longest_quoted; /* a quote that is not closed within this many bytes is a stray one */
    size_t longest_row;    /* the rest of a longer row is dropped */
    char inner_line_end;   /* what a line end inside a cell becomes; at first a space */

    /* These describe the current row. */
    size_t offset;
    size_t line; /* on which it begins, from 1 */
    bool is_too_long;
    bool has_line_end;   /* only a file's last row can lack one */
    bool has_open_quote; /* the file ends without closing a quote that begins one of its cells */
    GString *texts;      /* its cells, each ending in a NUL */
    GArray *starts;      /* the offset of each cell in `texts` */

    input_file *file;
    char separator;
    size_t next;
    size_t next_line;
} delimited_reader;

/* The file is UTF-8. Declare the result with g_auto(delimited_reader). */
delimited_reader delimited_new(input_file *file, char separator);
void delimited_clear(delimited_reader *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(delimited_reader, delimited_clear)

/* Moves to the next row. Returns false at the end of the text. */
bool delimited_next(delimited_reader *rows);

/* Returns a cell of the current row without the space around it, or "" past the row's end. The text
 * lasts until the next row is read. */
const char *delimited_cell(const delimited_reader *rows, size_t column);
