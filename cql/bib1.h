/* The numbers of Z39.50's Bib-1 attribute set that srugate reads and writes. In PQF, `@attr 5=1`
 * gives the type BIB1_TRUNCATION the value BIB1_RIGHT. Use attributes are listed in index.c. */
#pragma once

/* The types of attribute. */
enum {
    BIB1_USE = 1,
    BIB1_RELATION,
    BIB1_POSITION,
    BIB1_STRUCTURE,
    BIB1_TRUNCATION,
    BIB1_COMPLETENESS,
    BIB1_TYPE_COUNT,
};

/* The values of BIB1_RELATION. */
enum { BIB1_LESS = 1, BIB1_AT_MOST, BIB1_EQUAL, BIB1_AT_LEAST, BIB1_GREATER, BIB1_UNEQUAL };
enum { BIB1_PHONETIC = 100, BIB1_STEM, BIB1_RELEVANCE, BIB1_ALWAYS_MATCHES };

/* The values of BIB1_POSITION. */
enum { BIB1_FIRST_IN_FIELD = 1, BIB1_ANYWHERE_IN_FIELD = 3 };

/* The values of BIB1_STRUCTURE. */
enum { BIB1_PHRASE = 1, BIB1_WORD, BIB1_YEAR = 4, BIB1_WORD_LIST = 6 };

/* The values of BIB1_TRUNCATION. Z39.58 has masks: ? for any characters, and # for one. */
enum { BIB1_RIGHT = 1, BIB1_LEFT, BIB1_BOTH, BIB1_UNTRUNCATED = 100, BIB1_Z39_58 = 104 };

/* The values of BIB1_COMPLETENESS. */
enum { BIB1_PART_OF_FIELD = 1, BIB1_WHOLE_FIELD = 3 };
