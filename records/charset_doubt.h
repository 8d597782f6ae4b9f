/* Whether to believe the charset that was assumed for ISO 2709 records, since nobody named one.
 *
 * Nearly any bytes can be read as MARC-8: Latin-1's "misérables" gives "misřables". So the
 * assumption needs text that speaks for it. A record without such text is in doubt, and is believed
 * only in a file or source where most others have it. No other charset is ever guessed. */
#pragma once

#include "records/record.h"

#include <stdatomic.h>

/* What the records of one file or source have shown. Threads may share one. */
typedef struct {
    atomic_size_t confirming;
    atomic_size_t doubtful;
} charset_tally;

/* Counts the record, if its charset was assumed. Returns why it is in doubt, in the record's arena;
 * or NULL if it is not. */
const char *charset_tally_add(charset_tally *tally, const record *record);

/* Whether the records that are in doubt are few enough to be believed with the rest. */
bool charset_tally_confirms(const charset_tally *tally);

/* Whether that is so by such a margin that no more records need be counted. */
bool charset_tally_is_settled(const charset_tally *tally);

#define CHARSET_EXAMPLES "such as windows-1252, gb18030, marc-8 or iso5426"
#define CHARSET_SETTING_ADVICE "set the source's charset, " CHARSET_EXAMPLES
