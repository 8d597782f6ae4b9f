/* Reads the cells of a list of books, and undoes what spreadsheets do to numbers. */
#pragma once

#include "records/files/reference.h"

/* Adds a cell's values to the reference. Returns false if a spreadsheet has damaged one, such as an
 * ISBN that has become 9.78031E+12. That value is added only as a note, which says so. */
bool csv_cell_read(reference *ref, reference_part part, const char *label, const char *cell);

/* These give a cell as it was typed, without a guard such as ="0123", or NULL if a spreadsheet has
 * damaged it. The second also drops thousands separators. Neither restores leading zeros. */
const char *csv_cell_as_text(arena *arena, const char *cell);
const char *csv_cell_as_number(arena *arena, const char *cell);
