/* Records for reference managers. */
#pragma once

#include "records/record.h"

void ris_write(record *record, GString *out);

/* `keys` has the strings that have been used as keys, and starts empty. It must free them. */
void bibtex_write(record *record, GHashTable *keys, GString *out);
