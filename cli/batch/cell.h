/* Reads what a cell of a batch asks for. A bare number is an identifier only if its column says
 * which kind, because one number of ten digits in eleven would pass for an ISBN. */
#pragma once

#include "base/arena.h"
#include "cli/batch/sought.h"

typedef struct {
    sought_kind kind;
    bool is_stated; /* The header or an option names the kind, and not only the column's content. */
} cell_rule;

/* The cell is valid UTF-8. The result is in the arena. */
sought cell_read(arena *arena, cell_rule column, const char *cell);

/* Gives the words by which the first author in a cell is sought, or NULL if it has none. */
const char *cell_read_author(arena *arena, const char *cell);

/* What a cell shows by itself. */
typedef enum {
    SHAPE_EMPTY,
    SHAPE_WORDS,
    SHAPE_CQL,
    SHAPE_NUMBER,
    SHAPE_SHORT_ISBN,  /* Nine digits, which would be an ISBN after a zero. */
    SHAPE_LIKELY_ISBN, /* Ten digits, of which the last is the right check digit. */
    SHAPE_ISBN,        /* It is meant as an ISBN, although it may be mistyped or damaged. */
    SHAPE_IDENTIFIER,  /* Its label or its form shows another kind. */
    SHAPE_COUNT,
} cell_shape;

cell_shape cell_shape_of(const char *cell);
