/* Prints the rows of a batch on standard output, in the forms that docs/batch.md describes. */
#pragma once

#include "cli/batch/answer.h"
#include "cli/output.h"

typedef struct {
    search_output output;
    const list_layout *layout;
    size_t printed;
    size_t copied_columns; /* How many of the list's columns the CSV repeats. */
    bool numbers_rows;     /* Otherwise the list has its rows' numbers from an earlier batch. */
} batch_printer;

void print_batch_begin(batch_printer *printer);

/* Returns false, with a message on standard error, for a record that the format cannot hold. */
bool print_batch_row(batch_printer *printer, const list_row *row, const row_answer *answer);

void print_batch_end(const batch_printer *printer);

/* Gives the row's note and why each source is missing, in the answer's arena. It may be "". */
const char *batch_remarks(const row_answer *answer);
