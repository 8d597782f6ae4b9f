/* Finds the title, the creator and the date by which a record is sorted, or "filed" as librarians
 * say. Stores keep these texts, so a change to them needs a new store format. */
#pragma once

#include "records/record.h"

typedef enum { FILE_BY_TITLE, FILE_BY_CREATOR, FILE_BY_DATE, FILING_FIELDS } filing_field;

/* A value is NULL if the record has none. The title is without its leading article, and the date is
 * YYYYMMDD. */
typedef struct {
    const char *values[FILING_FIELDS];
} filing;

/* The fields that filing_of() looks at, besides those of the date. */
#define FILING_TAGS "100 110 111 245 700 710 711 720 "

/* The texts belong to the record. */
filing filing_of(record *record);
const char *filing_title(record *record);

/* `field` is a 245, an 880 for one, or NULL. */
const char *marc_filing_title(const marc_record *marc, const marc_field *field);
