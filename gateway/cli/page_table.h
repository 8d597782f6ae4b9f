/* A page as a table on standard output, fitted to the terminal if that is one. */
#pragma once

#include "gateway/search/page.h"

void page_print_table(const page *page);
