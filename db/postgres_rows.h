/* Rows that wait to be sent to PostgreSQL, in the binary form of its COPY. */
#pragma once

#include "db/db.h"

typedef struct {
    GByteArray *data; /* It is empty while there are no rows. */
    size_t columns;
    int widths[]; /* The size in bytes of each column of integers, and -1 for text or bytes. */
} waiting_rows;

/* The caller sets the widths. */
waiting_rows *waiting_rows_new(size_t columns);
void waiting_rows_free(waiting_rows *rows);

/* Takes a value for each column. */
void waiting_rows_add(waiting_rows *rows, const db_value *values);

/* Completes `data`, which is then to be sent and emptied. */
void waiting_rows_end(waiting_rows *rows);
