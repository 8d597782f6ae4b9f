/* Checks a description, and puts its dates, languages and identifiers into their standard forms. */
#pragma once

#include "records/dc/dc.h"

typedef enum {
    VALUE_IS_VALID,
    VALUE_IS_NO_DATE,
    VALUE_HAS_NO_YEAR,
    VALUE_IS_AMBIGUOUS_DATE,
    VALUE_IS_NO_RANGE,
    VALUE_IS_NO_LANGUAGE,
    VALUE_IS_NO_DOI,
    VALUE_HAS_WRONG_DIGITS,
    VALUE_IS_NO_URN,
    VALUE_IS_NO_CHECKSUM,
} value_fault_kind;

typedef struct {
    dc_element element;
    const char *text; /* The value, or its language. */
    value_fault_kind kind;
} value_fault;

/* Returns a copy in the same arena, without repeats and in a fixed order. Checking the copy again
 * does not change it. A wrong value is kept as it is, and a value_fault, which is also in the
 * arena, is added to `faults`, unless that is NULL. */
dc_record *description_check(const dc_record *dc, GPtrArray *faults);

/* Gives a message for the command line. */
const char *value_fault_message(arena *arena, const value_fault *fault);

/* Gives a text that two values of an element share only if one repeats the other. A value under
 * another scheme, or in another language, is no repeat. */
const char *description_value_key(arena *arena, const dc_value *value);

/* Returns what follows a label such as "md5:" in the first identifier that has it; or NULL. */
const char *description_identifier(const dc_record *dc, const char *label);

/* Whether an identifier is a well-formed URN:NBN. */
bool description_is_urn(const dc_value *identifier);
