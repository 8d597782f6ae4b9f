#include "store/harvests.h"

#define TEXT(member)                                                                               \
    {                                                                                              \
#member, offsetof(harvest_state, member), true                                             \
    }
#define NUMBER(member)                                                                             \
    {                                                                                              \
#member, offsetof(harvest_state, member), false                                            \
    }

/* In the order of the table's own. */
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
    NUMBER(was_restricted), NUMBER(has_credentials), NUMBER(lost), NUMBER(lost_since), NUMBER(has_copies),
    NUMBER(reported_absent), NUMBER(reported_left),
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

bool harvest_columns_add(db *db, GError **error)
{
    db_start(db, "SELECT * FROM harvests LIMIT 0", NULL, 0);
    db_next(db);
    size_t present = db_column_count(db);
    if (!db_finish(db, error))
        return false;
    if (present >= G_N_ELEMENTS(columns))
        return true;
    g_autoptr(GString) sql =
        g_string_new("ALTER TABLE items ADD provenance text; ALTER TABLE items ADD root text;"
                     "CREATE INDEX items_by_root ON items(root) WHERE root IS NOT NULL;");
    for (size_t i = present; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(sql, "ALTER TABLE harvests ADD %s %s;", columns[i].name,
                               columns[i].is_text ? "text" : "bigint");
    return db_run(db, sql->str, error);
}

static harvest_state read_row(db *db, arena *arena)
{
    harvest_state state = {0};
    for (size_t i = 0; i < MIN(db_column_count(db), G_N_ELEMENTS(columns)); i++) {
        if (columns[i].is_text)
            *(const char **)member(&state, i) = arena_strdup(arena, db_text(db, i));
        else
            *(gint64 *)member(&state, i) = db_number(db, i);
    }
    return state;
}

GArray *harvest_states_read(db *db, arena *arena, GError **error)
{
    g_autoptr(GArray) states = g_array_new(false, false, sizeof(harvest_state));
    for (db_start(db, "SELECT * FROM harvests ORDER BY id", NULL, 0); db_next(db);) {
        harvest_state state = read_row(db, arena);
        g_array_append_val(states, state);
    }
    return db_finish(db, error) ? g_steal_pointer(&states) : NULL;
}

bool harvest_has_records(db *db, const harvest_state *state, bool *has_any, GError **error)
{
    db_query(db, "SELECT 1 FROM items WHERE harvest = ?1 AND record + 0 IS NOT NULL LIMIT 1",
             DB_NUMBER(state->id));
    *has_any = db_next(db);
    return db_finish(db, error);
}

bool harvest_state_read(db *db, arena *arena, const char *key, harvest_state *state, GError **error)
{
    db_query(db, "SELECT * FROM harvests WHERE key = ?1", DB_TEXT(key));
    *state = db_next(db) ? read_row(db, arena) : (harvest_state){.key = key};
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

bool harvest_state_reset(db *db, const harvest_state *state, GError **error)
{
    harvest_state fresh = {.id = state->id,
                           .key = state->key,
                           .base_url = state->base_url,
                           .run = state->run,
                           .was_restricted = state->was_restricted,
                           .has_credentials = state->has_credentials};
    return harvest_state_save(db, &fresh, error);
}
