/* Tests whether values lie in a range. Two whole numbers compare by value, so 9 is less than 10.
 * Anything else compares by its bytes. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *comparison; /* <, <=, >= or >; NULL for no bound */
    const char *value;
} cql_bound;

bool bounds_is_number(const char *text);
int bounds_compare(const char *value, const char *bound);

/* Whether the value is within both bounds. */
bool bounds_admit(const cql_bound bounds[2], const char *value);

/* Whether any value in a field's folded text (see pattern.h) is within both bounds. */
bool bounds_admit_one(const cql_bound bounds[2], const char *field);
