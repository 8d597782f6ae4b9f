#include "db/statement.h"

#include <string.h>

sql_writer *sql_writer_new(const sql_dialect *dialect)
{
    arena *memory = arena_new();
    return arena_memdup(memory, &(sql_writer){.arena = memory, .dialect = dialect},
                        sizeof(sql_writer));
}

void sql_writer_free(sql_writer *sql)
{
    arena_free(sql->arena);
}

const char *sql_bind(sql_writer *sql, const char *value)
{
    sql->parameters = arena_grow(sql->arena, sql->parameters, sql->count, sizeof *sql->parameters);
    sql->parameters[sql->count++] = arena_strdup(sql->arena, value);
    return sql_printf(sql, "?%zu", sql->count);
}

const char *sql_bind_integer(sql_writer *sql, gint64 value)
{
    return sql_apply(sql, sql->dialect->as_integer,
                     sql_bind(sql, sql_printf(sql, "%" G_GINT64_FORMAT, value)));
}

const char *sql_quote(sql_writer *sql, const char *name)
{
    char quote = sql->dialect->quote;
    g_autoptr(GString) doubled = g_string_new(name);
    g_string_replace(doubled, (char[]){quote, '\0'}, (char[]){quote, quote, '\0'}, 0);
    return sql_printf(sql, "%c%s%c", quote, doubled->str, quote);
}

const char *sql_apply(sql_writer *sql, const char *form, const char *operand)
{
    g_auto(GStrv) parts = g_strsplit(form, "%", -1);
    return arena_take(sql->arena, g_strjoinv(operand, parts));
}

char *sql_show(const sql_writer *sql, const char *statement)
{
    GString *shown = g_string_new(statement);
    for (size_t i = 0; i < sql->count; i++)
        g_string_append_printf(shown, "\n-- ?%zu = %s", i + 1, sql->parameters[i]);
    return g_string_free(shown, false);
}
