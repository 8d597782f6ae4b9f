/* A record's words as they are written, with the accents that an index has lost. */
#pragma once

#include "records/record.h"

/* Adds each run of letters to the table, in lower case, under its folded form without the leading
 * space. The first spelling stays, so that of the title comes before any other. The texts are put
 * in the arena. A very long record gives only its first few thousand words. */
void written_words_add(GHashTable *spellings, arena *arena, record *record);

/* Does the same for clean text. */
void written_words_add_text(GHashTable *spellings, arena *arena, const char *text);
