/* What a store can find a record by: its text, folded and dealt into the fields of cql/index.h in
 * the form that cql/sql/pattern.h describes. A change to what comes out needs a new store format.
 */
#pragma once

#include "base/text/date.h"
#include "cql/index.h"
#include "records/record.h"

/* The fields whose whole values can be scanned. */
#define HEADING_FIELDS (((1U << (FIELD_GENRE + 1)) - 1) | FIELD_BIT(PUBLISHER))

typedef struct {
    cql_field field;
    const char *text; /* as people read it; it belongs to the record */
} heading;

/* One can be used for many records in turn. */
typedef struct {
    GString *fields[FIELD_COUNT];
    GArray *headings;
    bool has_date;
    date_span date;
} record_words;

record_words words_new(void);
void words_free(record_words *words);

void words_of(record *record, record_words *words);

/* The fields into which the values of an element may go. */
cql_fields words_fields_of(dc_element element);
