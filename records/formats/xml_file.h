/* The records in an XML file, whatever wraps them, with one in memory at a time. */
#pragma once

#include "records/formats/record_file.h"

/* The XML starts at `start`. `encoding`, unless NULL, overrides what it declares. */
bool xml_file_read(input_file *file, size_t start, const char *encoding, const record_sink *sink,
                   GError **error);
