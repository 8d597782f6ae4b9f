/* Reads Aleph sequential from a file of UTF-8. Each line has the system number of its record, a
 * tag, two indicators, a letter for the script, and the field:
 *
 *     000000017 LDR   L 00000nam^a2200000^a^4500
 *     000000017 24510 L $$aSalt :$$ba survey
 */
#pragma once

#include "base/io/input_file.h"
#include "records/files/record_sink.h"

bool aleph_file_recognise(input_file *text);
bool aleph_file_read(input_file *text, const record_sink *sink, GError **error);
