/* Reads the records in a file of ISO 2709 or XML. A damaged record is reported and skipped, and the
 * others are still read. */
#pragma once

#include "base/io/input_file.h"
#include "records/formats/record_sink.h"

/* Passes each record to the sink before it returns. Fails if the file is in neither format or holds
 * no record. Fails with ERROR_CHANGED if the file changed meanwhile, so that the sink may have got
 * only some of its records. */
bool record_file_read(input_file *file, const record_sink *sink, GError **error);
