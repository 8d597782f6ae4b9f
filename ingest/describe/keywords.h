/* Guessing what a text is about: its commonest words that are not common in any text. */
#pragma once

#include "records/dc/dc.h"

/* Adds them as suggested subjects, unless the record has them. `text` is clean. */
void keywords_suggest(dc_record *dc, const char *text);
