/* Reads a file of UTF-8 line by line. A line ends with LF, CR LF or CR. */
#pragma once

#include "base/io/input_file.h"

typedef struct {
    /* These describe the current line. */
    GString *text; /* without its line end, and with U+001A in the place of any NUL */
    size_t number; /* from 1 */
    size_t offset;
    bool has_end; /* only a file's last line can lack a line end */

    input_file *file;
    size_t longest;
    size_t next;
} line_reader;

/* A line of more than `longest` bytes is cut to one byte more than that. Declare the result with
 * g_auto(line_reader). */
line_reader line_reader_new(input_file *file, size_t longest);
void line_reader_clear(line_reader *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(line_reader, line_reader_clear)

/* Moves to the next line that is not blank. Returns false at the end of the file. */
bool line_reader_next(line_reader *lines);
