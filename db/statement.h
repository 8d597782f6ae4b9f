/* Writes an SQL statement, and collects its parameters. The only text that reaches a statement is
 * srugate's own, and quoted names from the config. Everything from a query is a bound parameter. */
#pragma once

#include "base/arena.h"
#include "db/dialect.h"

typedef struct {
    arena *arena; /* It holds the writer, and every text that these functions return. */
    const sql_dialect *dialect;
    const char **parameters; /* The values for ?1, ?2 and so on. */
    size_t count;
} sql_writer;

sql_writer *sql_writer_new(const sql_dialect *dialect);
void sql_writer_free(sql_writer *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sql_writer, sql_writer_free)

#define sql_printf(sql, ...) arena_printf((sql)->arena, __VA_ARGS__)

/* These add a parameter with that value, and give its placeholder, such as ?3. */
const char *sql_bind(sql_writer *sql, const char *value);
const char *sql_bind_integer(sql_writer *sql, gint64 value);

const char *sql_quote(sql_writer *sql, const char *name);

/* Fills the operand into one of the dialect's texts. */
const char *sql_apply(sql_writer *sql, const char *form, const char *operand);

/* Gives the statement for people to read, with a comment line for each parameter. The caller frees
 * it. */
char *sql_show(const sql_writer *sql, const char *statement);
