/* A selector names subfields of a MARC field, as a librarian writes it: "999c", "852$h$i", "59X" or
 * "001". With one code, each such subfield is a value. With several, a field's subfields together
 * are one value. With none, that value has all the subfields whose codes are letters. */
#pragma once

#include "records/marc/marc.h"

typedef struct {
    char tag[MARC_TAG_LENGTH + 1];
    const char *codes;
} marc_selector;

/* Reads selectors that have spaces or commas between them. The list ends with one whose tag is
 * empty. Gives NULL if the text is anything else. */
const marc_selector *marc_selectors_read(arena *arena, const char *text);

/* Writes a list in the plainest form, such as "852hi 952o". */
const char *marc_selectors_write(arena *arena, const marc_selector *list);

/* `value` is in the record's arena. */
typedef void marc_value_fn(void *context, const marc_field *field, const char *value);
void marc_for_each_value(const marc_record *marc, const marc_selector *selector,
                         marc_value_fn *take, void *context);

/* Gives the first value that is not blank, without spaces at its ends; or NULL. */
const char *marc_first_value(const marc_record *marc, const marc_selector *selector);
