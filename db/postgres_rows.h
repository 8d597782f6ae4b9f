/* Rows that wait to be sent to PostgreSQL, in the binary form of its COPY. */
#pragma once

#include "db/db.h"

typedef struct {
    GByteArray *data; /* It is empty while there are no rows. */
    GArray *keys;     /* The number in each row's first column, as gint64. */
    size_t columns;
    int widths[]; /* The size in bytes of each column of integers, and -1 for text or bytes. */
} waiting_rows;

/* The caller sets the widths. */
waiting_rows *waiting_rows_new(size_t columns);
void waiting_rows_free(waiting_rows *rows);

/* Takes a value for each column. */
void waiting_rows_add(waiting_rows *rows, const db_value *values);

/* Whether any row has one of those keys. */
bool waiting_rows_have(const waiting_rows *rows, db_keys wanted);

/* Completes `data`, which is then to be sent. */
void waiting_rows_end(waiting_rows *rows);
void waiting_rows_empty(waiting_rows *rows);
