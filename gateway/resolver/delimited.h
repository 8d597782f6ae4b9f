/* Reads rows of text with tabs, commas or semicolons between the cells, as spreadsheets save them.
 * A cell may be in double quotes. No text is an error: a stray quote is a character like any other.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *next;
    const char *end;
    char separator;
    size_t line; /* on which the current row begins, from 1 */
    size_t next_line;
    GString *texts; /* the current row's cells, each ending in a NUL */
    GArray *starts; /* the offset of each cell in `texts` */
} delimited_reader;

/* The text is not copied. Declare the result with g_auto(delimited_reader). */
delimited_reader delimited_new(const char *text, size_t length, char separator);
void delimited_clear(delimited_reader *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(delimited_reader, delimited_clear)

/* Moves to the next row. Returns false at the end of the text. */
bool delimited_next(delimited_reader *rows);

/* Returns a cell of the current row without the space around it, or "" past the row's end. The text
 * lasts until the next row is read. */
const char *delimited_cell(const delimited_reader *rows, size_t column);
