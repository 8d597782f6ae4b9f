/* Prints a list of hits as a table on standard output. On a terminal, it is cut to fit. */
#pragma once

#include "gateway/search/result_page.h"

/* `printed` is how many hits the pages before it had. Each page has its own column widths. */
void print_table_hits(const result_page *page, size_t printed);

/* Prints a row whose widths are fixed. On a terminal, the texts of wide columns are cut. */
void print_table_line(const char *const *cells, const size_t *widths, size_t count);

/* Prints the line of totals. `printed` includes the hits of the last page. */
void print_table_end(const result_page *last, size_t printed);
