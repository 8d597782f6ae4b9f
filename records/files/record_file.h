/* Reads the records in a file, or in all the files of an archive. Each file's form is known by its
 * content: docs/files.md lists them. A damaged record is reported and skipped, and the others are
 * still read. */
#pragma once

#include "base/io/input_file.h"
#include "records/files/record_sink.h"

/* Passes each record to the sink before it returns. Fails if the file, or one in the archive, is in
 * no known form or holds no record. A file with none gives ERROR_EMPTY. Fails with ERROR_CHANGED if
 * the file changed meanwhile, so that the sink may have got only some of its records.
 *
 * If the file was cut short, and its form shows that, it fails or the sink gets a fault. */
bool record_file_read(input_file *file, const record_sink *sink, GError **error);
