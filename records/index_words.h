/* Extracts the words by which a store finds a record. A change to what comes out needs a new store
 * format. */
#pragma once

#include "records/record.h"
#include "records/record_words.h"

/* Replaces what `words` holds with the words of the record. */
void words_of(record *record, record_words *words);

/* Adds the tags from which words_of() reads those fields. */
void words_add_tags(marc_tags *tags, cql_fields wanted);

/* Returns the fields into which the values of a Dublin Core element may go. */
cql_fields words_fields_of(dc_element element);
