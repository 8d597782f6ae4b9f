/* Tells by its first bytes that a file is an archive, or something other than a file of records. */
#pragma once

#include "base/io/input_file.h"

typedef enum { PACKED_NOT, PACKED_GZIP, PACKED_ZIP, PACKED_TAR } file_packing;

typedef struct {
    const char *name;   /* It is such as "a PDF document". */
    const char *advice; /* How to get records out of it, or NULL if it holds none. */
    file_packing packing;
} file_type;

/* Each returns NULL if it does not know the file. The second is for a file that has been found to
 * be in no form of records, and takes it as UTF-8. */
const file_type *file_type_of_bytes(input_file *file);
const file_type *file_type_of_text(input_file *text);

/* Sets the error that refuses such a file, and returns false. The code is ERROR_NOT_RECORDS if the
 * type has no advice. */
bool file_type_refuse(const file_type *type, GError **error);
