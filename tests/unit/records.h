/* Records for the tables of the unit tests, and how many hits they make. */
#pragma once

#include "records/record.h"

/* A MARC record is a list of texts that ends with NULL. The first is the title, which becomes the
 * 245. Each of the others is a field, such as "100 1  $aDoe, Jane", in which {dollar} stands for a
 * real $. Unless KIND() or FIXED() is among them, it is a printed English book of the year 2000. */
typedef const char *const *marc_lines;

#define BOOK(...) ((const char *const[]){__VA_ARGS__, NULL})

/* For a record whose 245 is among its fields. */
#define NO_TITLE ""

/* The type and the level in the leader, such as "ab" for an article. */
#define KIND(codes) "LDR " codes

/* The 008, with its year, its form of item and its language. */
#define FIXED(year, form, language)                                                                \
    "008 260101s" year "    xx      " form "           " language " d"
#define YEAR(year) FIXED(year, " ", "eng")

/* Writes the record as ISO 2709 and reads it, as though a source had sent it. */
record *read_marc_lines(marc_lines lines);

typedef struct {
    const char *name;
    marc_lines one;
    marc_lines other;
} record_pair;

/* A case has fewer records than this. */
enum { MOST_RECORDS = 16 };

/* Fails the test, naming the case, unless the records make that many hits when each comes from a
 * source of its own. The list ends with NULL. The test goes on, so that it names every failure. */
void expect_hits(const char *name, size_t expected, const marc_lines *records);

#define RECORDS(...) ((const marc_lines[]){__VA_ARGS__, NULL})
