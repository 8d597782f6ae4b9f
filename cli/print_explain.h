/* Prints what search --explain adds: what each source was sent and gave, and why records were
 * merged. */
#pragma once

#include "gateway/search/result_page.h"

#include <stdio.h>

/* Adds a line for each of the page's merges. `merges` has a GPtrArray of lines for each source. */
void note_merges(const result_page *page, GHashTable *merges);

void print_explain(const result_page *last, GHashTable *merges, FILE *out);
