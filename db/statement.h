/* SQL in the making. The only text that reaches a statement is srugate's own, and quoted names from
 * the config: everything from a query is a bound parameter. */
#pragma once

#include "base/arena.h"
#include "db/dialect.h"

typedef struct {
    arena *arena; /* holds it, and the texts that these functions return */
    const sql_dialect *dialect;
    const char **parameters; /* for ?1, ?2 and so on */
    size_t count;
} sql_writer;

sql_writer *sql_writer_new(const sql_dialect *dialect);
void sql_writer_free(sql_writer *sql);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sql_writer, sql_writer_free)

#define sql_printf(sql, ...) arena_printf((sql)->arena, __VA_ARGS__)

/* These give the mark of a new parameter with that value. */
const char *sql_bind(sql_writer *sql, const char *value);
const char *sql_bind_integer(sql_writer *sql, gint64 value);

const char *sql_quote(sql_writer *sql, const char *name);

/* One of the dialect's texts, with its operand. */
const char *sql_apply(sql_writer *sql, const char *form, const char *operand);

/* A statement for people, with a comment line for each parameter. The caller frees it. */
char *sql_show(const sql_writer *sql, const char *statement);
