/* Knows the names that people give to the columns of a list of books, and reads their cells. */
#pragma once

#include "records/files/reference.h"

/* Case, accents, spaces, a prefix such as "dc." and a remark in brackets are ignored, and so is a
 * number at the end, as in "Author 2". The name is valid UTF-8. */
reference_part csv_column_part(const char *name);

/* Adds a cell's values to the reference. Returns false if a spreadsheet has damaged one, such as an
 * ISBN that has become 9.78031E+12. That value is added only as a note, which says so. */
bool csv_column_read(reference *ref, reference_part part, const char *label, const char *cell);

/* These give a cell as it was typed, without a guard such as ="0123", or NULL if a spreadsheet has
 * damaged it. The second also drops thousands separators. Neither restores leading zeros. */
const char *csv_cell_as_text(arena *arena, const char *cell);
const char *csv_cell_as_number(arena *arena, const char *cell);
