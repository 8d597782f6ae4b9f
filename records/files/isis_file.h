/* Reads the ISO 2709 that CDS/ISIS and its relatives write. It has # for both terminators and ^
 * before a subfield, most fields lack indicators, and each record is broken into lines of 80 bytes.
 * The text is UTF-8 unless the sink names a charset. */
#pragma once

#include "base/io/input_file.h"
#include "records/files/record_sink.h"

bool isis_file_recognise(input_file *file);
bool isis_file_read(input_file *file, const record_sink *sink, GError **error);
