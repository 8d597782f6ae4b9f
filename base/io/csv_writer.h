/* Writes CSV for a spreadsheet to open: UTF-8 with a byte-order mark, and one line for each row. No
 * cell is a formula. An apostrophe is put before a text that a spreadsheet would run or change. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    char separator;
    /* These start as false. */
    bool has_begun;
    bool is_in_row;
} csv_writer;

/* Adds a text that must stay as it is, although it may look like a number or a date. NULL gives an
 * empty cell. */
void csv_add_text(csv_writer *csv, const char *text);

/* Adds a cell that came from a spreadsheet. Its numbers and dates are left to be read as such,
 * unless that would lose digits. */
void csv_add_copy(csv_writer *csv, const char *text);

void csv_add_number(csv_writer *csv, size_t number);

/* Adds a cell for each of the words, which have spaces between them. */
void csv_add_names(csv_writer *csv, const char *words);

void csv_end_row(csv_writer *csv);
