/* Reads references in RIS from a file of UTF-8, and makes a MARC 21 record of each:
 *
 *     TY  - BOOK
 *     TI  - Salt
 *     ER  -
 */
#pragma once

#include "base/io/input_file.h"
#include "records/files/record_sink.h"

bool ris_file_recognise(input_file *text);
bool ris_file_read(input_file *text, const record_sink *sink, GError **error);
