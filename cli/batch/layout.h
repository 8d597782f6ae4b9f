/* Works out from its first rows how a batch's file is laid out, and which column is to be looked
 * up. docs/batch.md gives the rules. */
#pragma once

#include "base/io/input_file.h"
#include "cli/batch/cell.h"

/* The separator of a file in which each line is one cell. Text does not have it. */
#define NO_SEPARATOR '\x1F'

typedef struct {
    char separator;
    size_t header_row; /* It counts from 1, and is 0 if there is no header. */
    size_t width;
    const char **names; /* Each column's name in the header, or else such as "column 2". */
    size_t column;
    cell_rule kind;
    bool has_author; /* Only titles can have one. */
    size_t author_column;
} list_layout;

/* `text` is UTF-8. `column` is a name or a number that the user has given, or NULL, and `kind` is
 * SOUGHT_ANY if the user has given none. The layout's texts are in the arena. Fails if the column
 * or its kind is in doubt. */
bool layout_find(arena *arena, input_file *text, const char *column, sought_kind kind,
                 list_layout *layout, GError **error);
