/* Writes rows of `terms`, `stems` or `headings`, many in each statement. A term that is there
 * already gains the fields. */
#pragma once

#include "cql/index.h"
#include "db/db.h"

enum { TERM_ROWS_AT_ONCE = 100, MOST_TERM_COLUMNS = 3 };

/* Begin with the first three fields set, and the rest zeroed. */
typedef struct {
    db *db;
    const char *table;
    bool has_display;
    char *full_insert;
    size_t count;
    db_value values[TERM_ROWS_AT_ONCE * MOST_TERM_COLUMNS];
} term_rows;

/* The texts must last until term_rows_finish(), and no term may come twice before that. */
bool term_rows_add(term_rows *rows, const char *term, cql_fields fields, const char *display,
                   GError **error);
bool term_rows_finish(term_rows *rows, GError **error);

void term_rows_clear(term_rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(term_rows, term_rows_clear)
