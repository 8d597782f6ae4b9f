/* Reads titles, dates and other values from a MARC record, as people would write them. The texts
 * belong to the record's arena, and are NULL where the record has no such value. */
#pragma once

#include "base/text/date.h"
#include "base/text/identifier.h"
#include "records/marc/marc.h"

/* Joins the subfields that have these codes, and drops the punctuation at the end:
 * "$aSalt :$ba survey /" gives "Salt : a survey". `field` may be NULL. */
const char *marc_text(const marc_record *marc, const marc_field *field, const char *codes);

/* Drops the punctuation at the end of one subfield's text, which may be NULL. */
const char *marc_trim(const marc_record *marc, const char *text);

/* Works like marc_text(), but keeps a final full stop. It is for notes and other running text. */
const char *marc_prose(const marc_record *marc, const marc_field *field, const char *codes);

#define MARC_TITLE_CODES "abfgknps"
const char *marc_title(const marc_record *marc);

/* Returns how many characters at the start of a 245 are an article, such as "The ". Any
 * marks around the article are counted too. */
size_t marc_non_filing(const marc_field *title);

/* Returns the codes of its languages, with the main one first, in a list that ends with NULL. */
const char **marc_languages(const marc_record *marc);

/* Whether the field is a 260, or a 264 about publication and not, say, printing. */
bool marc_is_imprint(const marc_field *field);

/* Gives the first such field, or else the producer's 264, as of a manuscript; or NULL. */
const marc_field *marc_imprint(const marc_record *marc);

/* Returns the date of publication as the imprint gives it, such as "1921" or "min guo 85". */
const char *marc_date(const marc_record *marc);

/* Finds the days that the date of publication covers. If the imprint and the 008 have different
 * years, the 008 decides. A reprint has its own date, and not that of the original. */
bool marc_date_span(const marc_record *marc, date_span *span);
#define MARC_DATE_TAGS "260 264"

/* Gives the year in which that span starts, or 0. */
int marc_year(const marc_record *marc);

/* Returns the type of the record as a term of the DCMI type vocabulary, such as "Text". */
const char *marc_type(const marc_record *marc);

/* Returns the item's LCCN, ISBN, ISSN or other identifier if the field gives one. Otherwise the
 * result's `value` is NULL. */
identifier marc_identifier(const marc_record *marc, const marc_field *field);
#define MARC_IDENTIFIER_TAGS "010 020 022 024"
