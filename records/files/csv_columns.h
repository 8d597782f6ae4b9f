/* Knows the names that people give to the columns of a list of books. */
#pragma once

#include "records/files/reference.h"

/* Case, accents, spaces, a prefix such as "dc." and a remark in brackets are ignored, and so is a
 * number at the end, as in "Author 2". The name is valid UTF-8. */
reference_part csv_column_part(const char *name);
