/* Suggests subjects for a text: the words that it uses most, apart from those that every text uses.
 */
#pragma once

#include "records/dc/dc.h"

/* Adds up to eight as suggested subjects, but none that the record already has. `text` is clean. */
void keywords_suggest(dc_record *dc, const char *text);
