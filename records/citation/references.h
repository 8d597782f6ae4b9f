/* Writes records as RIS and BibTeX, which reference managers import. */
#pragma once

#include "records/record.h"

void ris_write(record *record, GString *out);

/* `keys` remembers the citation keys that have been used in this file, so that each is unique. The
 * caller creates it empty, as a table that frees its string keys. */
void bibtex_write(record *record, GHashTable *keys, GString *out);
