/* Whether to believe the charset that was assumed for an ISO 2709 record, since nobody named one.
 *
 * Nearly any bytes can be read as MARC-8: Latin-1's "misérables" gives "misřables". So each record
 * is judged by the text that comes out. No other charset is ever guessed. */
#pragma once

#include "records/record.h"

typedef enum {
    CHARSET_NOT_ASSUMED, /* or all its text is ASCII */
    CHARSET_RIGHT,
    CHARSET_UNSURE, /* as with "Bedřich", whose bytes are Latin-1's "Bedérich" */
    CHARSET_STRAY,  /* one code is out of place, and only in notes */
    CHARSET_WRONG,
    CHARSET_VERDICTS
} charset_verdict;

typedef struct {
    charset_verdict verdict;
    const char *why; /* from CHARSET_UNSURE on; it is in the record's arena */
} charset_doubt;

charset_doubt charset_doubt_of(const record *record);

/* The verdicts on the records of one file or sample. */
typedef struct {
    size_t all;
    size_t of[CHARSET_VERDICTS];
} charset_tally;

charset_doubt charset_tally_add(charset_tally *tally, const record *record);

/* The number of records that are unsure, stray or wrong. */
size_t charset_tally_doubts(const charset_tally *tally);

/* Whether the right ones far outnumber those. */
bool charset_tally_confirms(const charset_tally *tally);

/* Whether more are wrong than the few that real catalogues in MARC-8 have. */
bool charset_tally_refutes(const charset_tally *tally);

#define CHARSET_EXAMPLES "such as windows-1252, gb18030, marc-8 or iso5426"
#define CHARSET_SETTING_ADVICE "set the source's charset, " CHARSET_EXAMPLES
