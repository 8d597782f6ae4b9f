/* Reads a table with named columns, as a spreadsheet saves it, from a file of UTF-8. It makes a
 * MARC 21 record of each row. */
#pragma once

#include "base/io/input_file.h"
#include "records/files/record_sink.h"

bool csv_file_recognise(input_file *text);
bool csv_file_read(input_file *text, const record_sink *sink, GError **error);

/* For a file that is not recognised: if it is a table all the same, sets an error that says what it
 * lacks, and returns true. */
bool csv_file_explain(input_file *text, GError **error);
