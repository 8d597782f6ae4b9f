/* Reads the records in an XML file, whatever elements wrap them. Only one is in memory at a
 * time. */
#pragma once

#include "base/io/input_file.h"
#include "records/files/record_sink.h"

bool xml_file_recognise(input_file *file);

/* A record with illegal characters or references is repaired, as base/xml/repair.h describes. */
bool xml_file_read(input_file *file, const record_sink *sink, GError **error);

/* Reads a file that has been converted to UTF-8, whatever encoding it declares. */
bool xml_file_read_converted(input_file *text, const record_sink *sink, GError **error);
