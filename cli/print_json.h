/* Prints a list of hits as JSON on standard output. docs/commands.md gives the form. */
#pragma once

#include "gateway/search/result_page.h"

/* `printed` is how many hits the pages before it had. */
void print_json_hits(const result_page *page, size_t printed, link_resolver resolver);
void print_json_end(const result_page *last);
