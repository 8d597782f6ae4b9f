/* The table `words`, which has a text for each field of each record. PostgreSQL has a column for
 * each field, so that the server can test them. SQLite has only the column `texts`, which is half
 * as large: see unpack() in db/sqlite_functions.h. */
#pragma once

#include "cql/index.h"
#include "db/db.h"

typedef struct {
    const char *texts[FIELD_COUNT];
    db_value packed; /* It is set only for SQLite. */
} word_row;

/* Copies the texts into the arena. It needs no connection, so any thread may call it. */
word_row word_row_make(arena *arena, const sql_dialect *dialect, GString *const *texts);

bool word_row_insert(db *db, gint64 record, const word_row *row, GError **error);

/* Reads the current row of a "SELECT *" into the arena. If it is damaged, the statement fails. */
word_row word_row_read(db *db, arena *arena);

/* Gives SQL for the words of those fields as one text. */
const char *sql_for_words(sql_writer *sql, cql_fields fields);

/* Gives the fields' names, with the separator between them, in the arena. */
const char *join_field_names(arena *arena, cql_fields fields, const char *separator);
