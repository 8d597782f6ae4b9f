/* The numbers of Z39.50's Bib-1 attribute set that srugate reads and writes. In PQF, `@attr 5=1`
 * gives the type BIB1_TRUNCATION the value BIB1_RIGHT.
 *
 * index.c has the use attributes of srugate's own indexes. Any other, such as 59, is the index
 * "bib1-59", which a Z39.50 target is sent as that number again. */
#pragma once

#include "base/arena.h"

/* The types of attribute. */
enum {
    BIB1_USE = 1,
    BIB1_RELATION,
    BIB1_POSITION,
    BIB1_STRUCTURE,
    BIB1_TRUNCATION,
    BIB1_COMPLETENESS,
    BIB1_TYPE_COUNT,
    BIB1_SORT = BIB1_TYPE_COUNT, /* YAZ's addition, which makes a term a sort key */
};

/* The values of BIB1_RELATION. The Bath profile has added BIB1_WITHIN. */
enum { BIB1_LESS = 1, BIB1_AT_MOST, BIB1_EQUAL, BIB1_AT_LEAST, BIB1_GREATER, BIB1_UNEQUAL };
enum { BIB1_PHONETIC = 100, BIB1_STEM, BIB1_RELEVANCE, BIB1_ALWAYS_MATCHES, BIB1_WITHIN };

/* The values of BIB1_POSITION. */
enum { BIB1_FIRST_IN_FIELD = 1, BIB1_FIRST_IN_SUBFIELD, BIB1_ANYWHERE_IN_FIELD };

/* The values of BIB1_STRUCTURE. */
enum { BIB1_PHRASE = 1, BIB1_WORD, BIB1_KEY, BIB1_YEAR, BIB1_DATE, BIB1_WORD_LIST };
enum {
    BIB1_FREE_DATE = 100,
    BIB1_NAME,
    BIB1_FREE_NAME,
    BIB1_URX = 104,
    BIB1_FREE_TEXT,
    BIB1_DOCUMENT_TEXT,
    BIB1_LOCAL_NUMBER,
    BIB1_STRING,
    BIB1_NUMERIC_STRING,
};

/* The values of BIB1_TRUNCATION. */
enum { BIB1_RIGHT = 1, BIB1_LEFT, BIB1_BOTH };
enum {
    BIB1_UNTRUNCATED = 100,
    BIB1_HASH_MASK, /* # is any characters */
    BIB1_REGEX,
    BIB1_Z39_58 = 104, /* ? is any characters, and # is one */
    BIB1_STAR_MASK,    /* Zebra's addition: * is any characters, and ! is one */
};

/* The values of BIB1_COMPLETENESS. */
enum { BIB1_PART_OF_FIELD = 1, BIB1_WHOLE_SUBFIELD, BIB1_WHOLE_FIELD };

/* The values of BIB1_SORT. */
enum { BIB1_ASCENDING = 1, BIB1_DESCENDING };

/* Gives the indexes that a use attribute searches, with spaces between them. Most search one. */
const char *bib1_indexes_of_use(arena *arena, int use);

/* Gives the number of a use attribute with a name such as "Title-series"; or 0. */
int bib1_use_named(const char *name);

/* Gives 59 for the index "bib1-59", and 0 for any index that has no such name. */
int bib1_use_of_index(const char *name);

/* Gives the index of a store that has what such an index looks for, as "callNumber" has for
 * "bib1-16"; or NULL. */
const char *bib1_local_index(const char *name);
