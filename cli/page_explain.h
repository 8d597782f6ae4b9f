/* What each source was sent and gave, and why records on the page were merged. */
#pragma once

#include "gateway/search/result_page.h"

#include <stdio.h>

/* Adds to `merges`, which holds for each of the page's sources a GPtrArray of lines. */
void page_note_merges(const result_page *page, GHashTable *merges);

void page_explain(const result_page *last, GHashTable *merges, FILE *out);
