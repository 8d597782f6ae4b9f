/* The table `words`, which has a text for each field of each record.
 *
 * PostgreSQL has a column for each field, so that the server can test them. SQLite has the
 * STANDARD_FIELDS together in the column `packed`, where each is followed by a NUL. Nearly all of
 * their text is also in the record's own bytes, so those are the model by which base/compression.h
 * makes it a tenth as long. The row can thus be read only while its row of `records` is there. */
#pragma once

#include "cql/index.h"
#include "db/db.h"

typedef struct {
    const char *texts[FIELD_COUNT];
} word_row;

/* `original` has the bytes of the record, or is NULL. */
bool word_row_insert(db *db, gint64 record, const word_row *row, GBytes *original, GError **error);

/* Gives what to select from `words` for word_row_read(). The record's number comes first. */
const char *word_row_columns(const db *db);

/* Reads the current row into the arena. If it is damaged, the statement fails. */
word_row word_row_read(db *db, arena *arena);

/* Gives SQL for the words of those fields as one text. In SQLite, that may call unpack(). */
const char *sql_for_words(sql_writer *sql, cql_fields fields);
extern const db_function unpack_function;

/* Gives the fields' names, with the separator between them, in the arena. */
const char *join_field_names(arena *arena, cql_fields fields, const char *separator);

/* The fields that have a column of their own. */
static inline cql_fields word_row_unpacked_fields(const sql_dialect *dialect)
{
    return dialect == &sql_sqlite ? ALL_FIELDS & ~STANDARD_FIELDS : ALL_FIELDS;
}
