/* All that a store derives from a record. Working it out needs no database, so that one thread can
 * do it while another writes. */
#pragma once

#include "records/filing.h"
#include "store/vocabulary.h"

/* The texts belong to the record. */
typedef struct {
    record *record;
    gint64 digest;
    const char *words[FIELD_COUNT];
    bool has_date;
    date_span date;
    filing under;
    const char *title_tokens;
    const char *kind; /* the name of its set */
} store_entry;

/* Also adds the record's words and headings to the vocabulary. `scratch` is overwritten. */
store_entry store_entry_of(record *record, record_words *scratch, vocabulary *vocabulary);

gint64 store_digest(const record *record);
