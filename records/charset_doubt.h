/* Judges whether the charset that was assumed for an ISO 2709 record is right. One is assumed when
 * the record is not UTF-8 and the configuration names none. It is MARC-8, or what a UNIMARC record
 * declares.
 *
 * Nearly any bytes can be read as MARC-8 without an error: "misérables" in Latin-1 comes out as
 * "misřables". So each record is judged by whether the text that comes out is plausible. No other
 * charset is ever guessed. */
#pragma once

#include "records/record.h"

typedef enum {
    CHARSET_NOT_ASSUMED, /* No charset was assumed, or all the text is ASCII. */
    CHARSET_RIGHT,       /* The text is plausible, as "Dvořák" is. */
    CHARSET_UNSURE, /* It could be either: "Bedřich" has the bytes of Latin-1's "Bedérich". */
    CHARSET_STRAY,  /* One kind of code is out of place, and only in notes. */
    CHARSET_WRONG,  /* The text is garbled, as "misřables" is. */
    CHARSET_RATINGS
} charset_rating;

typedef struct {
    charset_rating rating;
    /* A message for the user if the record is unsure, stray or wrong, and otherwise NULL. It is in
     * the record's arena. */
    const char *why;
} charset_doubt;

charset_doubt charset_doubt_of(const record *record);

/* Counts the records of one file or sample by how they were judged. It starts as all zeros. */
typedef struct {
    size_t all;
    size_t of[CHARSET_RATINGS];
} charset_counts;

/* Judges the record, and counts it. */
charset_doubt charset_counts_add(charset_counts *counts, const record *record);

/* Returns the number of records that are unsure, stray or wrong. */
size_t charset_counts_doubts(const charset_counts *counts);

/* Whether at least two records are right for each one in doubt. 10 right and 5 unsure confirm the
 * charset, but 10 and 6 do not. */
bool charset_counts_confirms(const charset_counts *counts);

/* Whether more records are wrong than the few that real catalogues in MARC-8 have. That is more
 * than one for every 4 that are right, or more than one in 25 of all. So in a file of 1,000 with
 * 100 right, 25 wrong ones are tolerated and 26 are not. */
bool charset_counts_refutes(const charset_counts *counts);

#define CHARSET_EXAMPLES "such as windows-1252, gb18030, marc-8 or iso5426"
#define CHARSET_SETTING_ADVICE "set the source's charset, " CHARSET_EXAMPLES
