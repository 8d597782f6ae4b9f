/* Reads the records in an XML file, whatever elements wrap them. Only one is in memory at a
 * time. */
#pragma once

#include "base/io/input_file.h"
#include "records/formats/record_sink.h"

/* The XML starts at `start`. `encoding`, unless NULL, overrides what it declares. */
bool xml_file_read(input_file *file, size_t start, const char *encoding, const record_sink *sink,
                   GError **error);
