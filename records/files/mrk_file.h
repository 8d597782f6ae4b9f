/* Reads the text form of MARC that MarcEdit and MARCMaker use, from a file of UTF-8:
 *
 *     =LDR  00000nam a2200000 a 4500
 *     =245  1\$aSalt :$ba survey
 */
#pragma once

#include "base/io/input_file.h"
#include "records/files/record_sink.h"

bool mrk_file_recognise(input_file *text);
bool mrk_file_read(input_file *text, const record_sink *sink, GError **error);
