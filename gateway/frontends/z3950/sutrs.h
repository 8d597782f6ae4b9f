/* A hit as plain text for a person to read, which Z39.50 calls SUTRS. */
#pragma once

#include "gateway/search/hit.h"

/* Appends a labelled line for each value of the hit's record. */
void sutrs_write_record(record *record, GString *out);

/* Appends a line for each copy, and for each source that may hold the item too. */
void sutrs_write_holders(const hit *hit, GString *out);
