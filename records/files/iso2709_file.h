/* Reads a file of records in ISO 2709. Each is given to the sink with the bytes that it has in the
 * file. */
#pragma once

#include "base/io/input_file.h"
#include "records/files/record_sink.h"

bool iso2709_file_recognise(input_file *file);
bool iso2709_file_read(input_file *file, const record_sink *sink, GError **error);
