/* Gives a file of text as UTF-8, in little memory however large it is. Nothing here guesses a
 * charset. */
#pragma once

#include "base/io/input_file.h"

#define TEXT_CHARSET_ADVICE                                                                        \
    "save it as UTF-8, or name its charset with --charset or with charset: in the config, such "   \
    "as windows-1250 or gb18030"

/* The file is in the charset of its byte-order mark, or else in `charset`, or else in UTF-8. The
 * result has no mark. Free it before `file`.
 *
 * Fails if the text is not valid in a charset other than UTF-8. It does not check UTF-8. */
input_file *text_file_open(input_file *file, const char *charset, GError **error);

/* Fails if the file has more invalid sequences than valid UTF-8 characters beyond ASCII. A file
 * with fewer is UTF-8 that is damaged in places, which the caller must look out for. */
bool text_file_check_utf8(input_file *file, GError **error);
