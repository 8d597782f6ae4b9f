/* What a record is filed under. Stores keep these texts: a change to them needs a new format. */
#pragma once

#include "records/record.h"

typedef enum { FILE_BY_TITLE, FILE_BY_CREATOR, FILE_BY_DATE, FILING_FIELDS } filing_field;

/* Each is NULL if the record has none. The title is without its non-filing characters, and the date
 * is YYYYMMDD. */
typedef struct {
    const char *values[FILING_FIELDS];
} filing;

/* The texts belong to the record. */
filing filing_of(record *record);
const char *filing_title(record *record);

/* `field` is a 245, an 880 for one, or NULL. */
const char *marc_filing_title(const marc_record *marc, const marc_field *field);
