/* What a MARC record says, as people would write it. Texts belong to the record's arena, and are
 * NULL where the record has nothing to say. */
#pragma once

#include "base/text/date.h"
#include "base/text/identifier.h"
#include "records/marc/marc.h"

/* The subfields with these codes as one line, without the punctuation that ends a catalogue
 * entry. `field` may be NULL. */
const char *marc_text(const marc_record *marc, const marc_field *field, const char *codes);

/* The same for the text of one subfield. */
const char *marc_trim(const marc_record *marc, const char *text);

/* The same for running text, which keeps its full stop. */
const char *marc_prose(const marc_record *marc, const marc_field *field, const char *codes);

#define MARC_TITLE_CODES "abfgknps"
const char *marc_title(const marc_record *marc);

/* How many characters at the start of a 245 are an article, such as "The ". */
size_t marc_non_filing(const marc_field *title);

/* The codes of its languages, the main one first, and then NULL. */
const char **marc_languages(const marc_record *marc);

/* Whether the field is a 260, or a 264 about publication and not, say, printing. */
bool marc_is_imprint(const marc_field *field);
const marc_field *marc_imprint(const marc_record *marc);

/* The date of publication: as the imprint gives it; and as days, for which the 008 decides. */
const char *marc_date(const marc_record *marc);
bool marc_date_span(const marc_record *marc, date_span *span);

/* The record's kind as a term of the DCMI type vocabulary. */
const char *marc_type(const marc_record *marc);

/* The identifier of the item itself that the field gives, if any; otherwise `value` is NULL. */
identifier marc_identifier(const marc_record *marc, const marc_field *field);
