#include "backends/sql/store/harvests.h"

#define TEXT(member)                                                                               \
    {                                                                                              \
#member, offsetof(harvest_state, member), true                                             \
    }
#define NUMBER(member)                                                                             \
    {                                                                                              \
#member, offsetof(harvest_state, member), false                                            \
    }

/* clang-format off */
static const struct {
    const char *name;
    size_t offset;
    bool is_text;
} columns[] = {
    NUMBER(id), TEXT(key), TEXT(base_url), TEXT(selection), NUMBER(since), NUMBER(last_success),
    NUMBER(last_full), NUMBER(last_failure), TEXT(failure), NUMBER(run), NUMBER(is_running),
    NUMBER(is_full), NUMBER(is_doubtful), NUMBER(started), NUMBER(part), NUMBER(received),
    NUMBER(kept), TEXT(token), NUMBER(filled), NUMBER(is_short), NUMBER(announced),
};
/* clang-format on */

static void *member(harvest_state *state, size_t column)
{
    return (char *)state + columns[column].offset;
}

static GString *list_columns(const char *before)
{
    GString *sql = g_string_new(before);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(sql, "%s%s", i > 0 ? ", " : "", columns[i].name);
    return sql;
}

bool harvest_state_read(db *db, arena *arena, const char *key, harvest_state *state, GError **error)
{
    *state = (harvest_state){.key = key};
    g_autoptr(GString) sql =
        g_string_append(list_columns("SELECT "), " FROM harvests WHERE key = ?1");
    db_query(db, sql->str, DB_TEXT(key));
    bool is_known = db_next(db);
    for (size_t i = 0; is_known && i < G_N_ELEMENTS(columns); i++) {
        if (columns[i].is_text)
            *(const char **)member(state, i) = arena_strdup(arena, db_text(db, i));
        else
            *(gint64 *)member(state, i) = db_number(db, i);
    }
    return db_finish(db, error);
}

bool harvest_state_save(db *db, harvest_state *state, GError **error)
{
    if (!state->id &&
        !db_one_number(db, "SELECT coalesce(max(id), 0) + 1 FROM harvests", &state->id, error))
        return false;
    db_query(db, "DELETE FROM harvests WHERE id = ?1", DB_NUMBER(state->id));
    if (!db_finish(db, error))
        return false;
    g_autoptr(GString) sql = g_string_append(list_columns("INSERT INTO harvests("), ") VALUES (");
    db_value values[G_N_ELEMENTS(columns)];
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        values[i] = columns[i].is_text ? DB_TEXT(*(const char **)member(state, i))
                                       : DB_NUMBER(*(gint64 *)member(state, i));
        g_string_append_printf(sql, "?%zu%s", i + 1, i + 1 < G_N_ELEMENTS(columns) ? ", " : ")");
    }
    db_start(db, sql->str, values, G_N_ELEMENTS(values));
    return db_finish(db, error);
}
