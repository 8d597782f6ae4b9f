#include "store/term_rows.h"

#include "store/engine.h"

static size_t column_count(const term_rows *self)
{
    return self->has_display ? MOST_TERM_COLUMNS : MOST_TERM_COLUMNS - 1;
}

/* A heading takes its latest spelling, which may be a correction of its accents. */
static char *write_insert(const term_rows *self)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s AS t VALUES (?1", self->table);
    for (size_t i = 1; i < self->count * column_count(self); i++)
        g_string_append_printf(sql, "%s?%zu", i % column_count(self) ? ", " : "), (", i + 1);
    g_string_append_printf(sql,
                           ") ON CONFLICT (term) DO UPDATE SET fields = t.fields | "
                           "excluded.fields%s WHERE t.fields | excluded.fields <> t.fields%s",
                           self->has_display ? ", display = excluded.display" : "",
                           self->has_display ? " OR t.display <> excluded.display" : "");
    return g_string_free(sql, false);
}

static bool send_rows(term_rows *self, const char *insert, GError **error)
{
    db_start(self->db, insert, self->values, self->count * column_count(self));
    self->count = 0;
    return db_finish(self->db, error);
}

bool term_rows_add(term_rows *rows, const char *term, cql_fields fields, const char *display,
                   GError **error)
{
    if (strlen(term) > store_engine_of(rows->db)->longest_term)
        return true;
    const db_value row[] = {DB_TEXT(term), DB_NUMBER(fields), DB_TEXT(display)};
    memcpy(rows->values + rows->count++ * column_count(rows), row,
           column_count(rows) * sizeof *row);
    if (rows->count < TERM_ROWS_AT_ONCE)
        return true;
    if (!rows->full_insert)
        rows->full_insert = write_insert(rows);
    return send_rows(rows, rows->full_insert, error);
}

bool term_rows_finish(term_rows *rows, GError **error)
{
    g_autofree char *insert = rows->count > 0 ? write_insert(rows) : NULL;
    return !insert || send_rows(rows, insert, error);
}

void term_rows_clear(term_rows *rows)
{
    g_free(rows->full_insert);
}
