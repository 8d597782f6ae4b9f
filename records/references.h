/* Records for reference managers. */
#pragma once

#include "records/record.h"

void ris_write(record *record, GString *out);

/* `keys` is a set of the strings that have been used as keys, to which it adds. */
void bibtex_write(record *record, GHashTable *keys, GString *out);
