/* A list as a table on standard output, fitted to the terminal if that is one. */
#pragma once

#include "gateway/search/result_page.h"

/* `printed` is how many hits the pages before it had. Each page has its own column widths. */
void page_print_table_hits(const result_page *page, size_t printed);

/* `printed` now counts those of the last page too. */
void page_print_table_end(const result_page *last, size_t printed);
