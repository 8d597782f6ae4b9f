/* The named values of a request, from its query string, its form or its SOAP body. Adding never
 * fails: a parameter that cannot be accepted is left out, and the caller finds why in `problem`. */
#pragma once

#include "base/arena.h"
#include "base/diag.h"

typedef struct parameter {
    const char *name;
    const char *value; /* UTF-8 */
    struct parameter *next;
} parameter;

typedef struct {
    arena *arena;
    parameter *first;
    size_t count;
    const char *repeated; /* a name that came twice; or NULL */
    diag *problem;        /* the first thing that was wrong; the owner frees it */
} parameters;

/* A name may be repeated with the same value. Both texts are copied. */
void parameters_add(parameters *all, const char *name, const char *value);

/* Adds the fields of a query string or a form. `charset` is NULL for UTF-8. */
void parameters_add_form(parameters *all, const char *form, size_t length, const char *charset);

/* Returns the value, or NULL if it is absent or empty. The case of the name is ignored. */
const char *parameters_get(const parameters *all, const char *name);

/* Does the same for the value without needless white space. */
const char *parameters_get_squeezed(const parameters *all, const char *name);

/* Reads a whole number, and leaves `*count` as it is if there is no value. Returns false if the
 * value is no number, or is below `least`. */
bool parameters_read_count(const parameters *all, const char *name, size_t least, size_t *count);

/* Whether the name was given at all, even with no value, as in "?wsdl". */
bool parameters_has(const parameters *all, const char *name);
