/* Tells bibliographic, authority and holdings records apart, and reads the numbers that tie them
 * to their library system and to each other. Texts belong to the record. */
#pragma once

#include "records/marc/marc.h"

/* Stores keep these numbers. */
typedef enum { KIND_BIBLIOGRAPHIC, KIND_AUTHORITY, KIND_HOLDINGS, RECORD_KINDS } record_kind;

/* It goes by leader/06. A record with a title is bibliographic, whatever that says. */
record_kind marc_kind(const marc_record *marc);

/* The subfields that make up a heading or one of its variants. */
#define MARC_AUTHORITY_CODES "abcdfghklmnopqrstvxyz"

/* Works like marc_text() for a heading of an authority record, as in "Salt -- History". */
const char *marc_heading_text(const marc_record *marc, const marc_field *field, const char *codes);

/* Gives the number that Koha, Sierra or Aleph keeps in a field of its own; or NULL. */
const char *marc_system_number(const marc_record *marc);

/* Gives the control number of the bibliographic record that a holdings record is about; or NULL. */
const char *marc_related_number(const marc_record *marc);
