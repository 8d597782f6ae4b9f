/* Reads MARC-in-JSON from a file of UTF-8. The records are in an array, or follow one another. Only
 * one is in memory at a time.
 *
 *     {"leader": "...", "fields": [{"001": "17"},
 *      {"245": {"ind1": "1", "ind2": "0", "subfields": [{"a": "Salt"}]}}]}
 */
#pragma once

#include "base/io/input_file.h"
#include "records/files/record_sink.h"

bool json_file_recognise(input_file *text);
bool json_file_read(input_file *text, const record_sink *sink, GError **error);
