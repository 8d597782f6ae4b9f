/* Ranges of values. Whole numbers compare by their value, and anything else by its bytes. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *comparison; /* <, <=, >= or >; NULL for no bound */
    const char *value;
} cql_bound;

bool bounds_is_number(const char *text);
int bounds_compare(const char *value, const char *bound);

/* Whether a value is within them; and whether one of those in a field's folded text is. */
bool bounds_admit(const cql_bound bounds[2], const char *value);
bool bounds_admit_one(const cql_bound bounds[2], const char *field);
