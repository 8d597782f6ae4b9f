#include "db/sqlite_rows.h"

#include "base/append.h"

#include <string.h>

enum { ROWS_AT_ONCE = 32, LONGEST_WAITING_ROW = 32 * 1024 };

/* The rows for one target. */
typedef struct sqlite_rows {
    struct sqlite_rows *next;
    char *target;
    size_t columns;
    sqlite3_stmt *for_one;
    sqlite3_stmt *for_all;
    size_t count;
    GString *bytes;    /* Those of all the values, in their order. */
    db_value values[]; /* Each has its length. Its pointer says only whether it is NULL. */
} sqlite_rows;

static sqlite_rows *rows_for(sqlite_connection *self, const char *target, size_t columns)
{
    sqlite_rows **link = &self->waiting;
    while (*link && !g_str_equal((*link)->target, target))
        link = &(*link)->next;
    if (!*link) {
        *link = g_malloc(sizeof **link + ROWS_AT_ONCE * columns * sizeof(db_value));
        **link = (sqlite_rows){
            .target = g_strdup(target), .columns = columns, .bytes = g_string_new(NULL)};
    }
    return *link;
}

/* After a failure, the whole transaction is given up. OR FAIL tells SQLite that it need not keep
 * copies of pages, by which to undo one statement. */
static void prepare_insert(sqlite_connection *self, const sqlite_rows *rows, size_t count,
                           sqlite3_stmt **statement)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT OR FAIL INTO %s VALUES (?", rows->target);
    for (size_t i = 1; i < count * rows->columns; i++)
        g_string_append(sql, i % rows->columns ? ", ?" : "), (?");
    g_string_append_c(sql, ')');
    if (sqlite3_prepare_v2(self->handle, sql->str, -1, statement, NULL) != SQLITE_OK)
        sqlite_fail(self);
}

/* `count` is 1 or ROWS_AT_ONCE. */
static void run_insert(sqlite_connection *self, sqlite_rows *rows, const db_value *values,
                       size_t count)
{
    sqlite3_stmt **statement = count == 1 ? &rows->for_one : &rows->for_all;
    if (!*statement)
        prepare_insert(self, rows, count, statement);
    if (self->db.failure)
        return;
    for (size_t i = 0; i < count * rows->columns; i++)
        sqlite_bind(*statement, i, &values[i], (int)values[i].length);
    if (sqlite3_step(*statement) != SQLITE_DONE)
        sqlite_fail(self);
    sqlite3_reset(*statement);
}

static void store_rows(sqlite_connection *self, sqlite_rows *rows)
{
    const char *bytes = rows->bytes->str;
    for (size_t i = 0; i < rows->count * rows->columns; bytes += rows->values[i++].length)
        rows->values[i].bytes = rows->values[i].bytes ? bytes : NULL;
    size_t at_once = rows->count == ROWS_AT_ONCE ? ROWS_AT_ONCE : 1;
    for (size_t row = 0; row < rows->count; row += at_once)
        run_insert(self, rows, rows->values + row * rows->columns, at_once);
    rows->count = 0;
    append_restart(rows->bytes);
}

/* Copies the values to `row`, sets the lengths of the texts, and gives the sum of all lengths. */
static size_t measure_row(db_value *row, const db_value *values, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        row[i] = values[i];
        const char *text = row[i].type == DB_IS_TEXT ? row[i].bytes : NULL;
        if (text && *text)
            row[i].length = strlen(text);
        size += row[i].length;
    }
    return size;
}

void sqlite_insert(db *db, const char *target, const db_value *values, size_t count)
{
    sqlite_connection *self = (sqlite_connection *)db;
    sqlite_rows *rows = rows_for(self, target, count);
    db_value *row = rows->values + rows->count * count;
    if (measure_row(row, values, count) > LONGEST_WAITING_ROW) {
        store_rows(self, rows);
        run_insert(self, rows, row, 1);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (row[i].length > 0)
            append_bytes(rows->bytes, row[i].bytes, row[i].length);
    if (++rows->count == ROWS_AT_ONCE)
        store_rows(self, rows);
}

void sqlite_store_rows(sqlite_connection *self)
{
    for (sqlite_rows *rows = self->waiting; rows; rows = rows->next)
        store_rows(self, rows);
}

void sqlite_drop_rows(sqlite_connection *self)
{
    while (self->waiting) {
        g_autofree sqlite_rows *rows = self->waiting;
        self->waiting = rows->next;
        sqlite3_finalize(rows->for_one);
        sqlite3_finalize(rows->for_all);
        g_string_free(rows->bytes, true);
        g_free(rows->target);
    }
}
