/* Another MARC as MARC 21, by a table. */
#pragma once

#include "records/marc/marc.h"

typedef struct {
    const char *from; /* a tag, which may end in X or XX; those rules yield to more exact ones */
    const char *to;   /* a tag and its indicators */
    /* For each subfield, its code there and here, then any punctuation that goes before it. With
     * punctuation, it joins a subfield of the same code that it follows. */
    const char *moves;
} conversion_rule;

/* Adds fields in the order of the rules, which end with an empty one. A field that no rule takes is
 * kept whole in an 886, under `format_code`. */
void conversion_apply(marc_record *to, const marc_record *from, const conversion_rule *rules,
                      const char *format_code);

/* Each of these may be NULL. */
typedef struct {
    const char *entered; /* YYMMDD */
    const char *dates;   /* their type, and two years */
    const char *language;
    char form;
} fixed_data;

/* Copies the 001, 003 and 005, and makes the 008. */
void conversion_add_controls(marc_record *to, const marc_record *from, fixed_data data);

/* What stands in `to` at the place that `code` has in `from`; `otherwise` if it has none. */
char conversion_code(char code, const char *from, const char *to, char otherwise);
