/* The table `harvests`, which has a row for each harvest_state. */
#include "store/engine.h"
#include "store/handle.h"
#include "store/harvesting.h"

/* clang-format off */
#define TEXT(member) {#member, offsetof(harvest_state, member), true}
#define NUMBER(member) {#member, offsetof(harvest_state, member), false}

/* They are in the order of schema.c. A store of format 1 may lack the last ones. */
static const struct {
    const char *name;
    size_t offset;
    bool is_text;
} columns[] = {
    NUMBER(id), TEXT(key), TEXT(base_url), TEXT(selection), NUMBER(since), NUMBER(last_success),
    NUMBER(last_full), NUMBER(last_failure), TEXT(failure), NUMBER(run), NUMBER(is_running),
    NUMBER(is_full), NUMBER(is_doubtful), NUMBER(started), NUMBER(part), NUMBER(received),
    NUMBER(kept), TEXT(token), NUMBER(filled), NUMBER(is_short), NUMBER(announced),
    NUMBER(was_restricted), NUMBER(has_credentials), NUMBER(lost), NUMBER(lost_since),
    NUMBER(has_copies), NUMBER(reported_absent), NUMBER(reported_left), TEXT(compared),
};
/* clang-format on */

static void *member(harvest_state *state, size_t column)
{
    return (char *)state + columns[column].offset;
}

static char *write_insert(void)
{
    GString *sql = g_string_new("INSERT INTO harvests");
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(sql, "%s%s", i == 0 ? "(" : ", ", columns[i].name);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(sql, "%s?%zu", i == 0 ? ") VALUES (" : ", ", i + 1);
    return g_string_free(g_string_append_c(sql, ')'), false);
}

static harvest_state state_in_row(db *db, arena *arena)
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

GArray *store_list_harvests(store *store, arena *arena, GError **error)
{
    g_autoptr(GArray) states = g_array_new(false, false, sizeof(harvest_state));
    for (db_start(store->db, "SELECT * FROM harvests ORDER BY id", NULL, 0); db_next(store->db);) {
        harvest_state state = state_in_row(store->db, arena);
        g_array_append_val(states, state);
    }
    return db_finish(store->db, error) ? g_steal_pointer(&states) : NULL;
}

#define HAS_ITEMS "EXISTS (SELECT 1 FROM items WHERE harvest = ?1 AND record + 0 IS NOT NULL)"
#define HAS_DOCUMENTS                                                                              \
    "EXISTS (SELECT 1 FROM document_addresses AS a JOIN records ON records.id = a.record"          \
    " WHERE a.harvest = ?1)"

/* It is also asked of a store of format 1 before that is upgraded, which has no crawled documents.
 */
bool store_harvest_has_records(store *store, const harvest_state *state, bool *has_any,
                               GError **error)
{
    gint64 format = 0;
    if (!store_engine_of(store->db)->read_format(store->db, &format, error))
        return false;
    db_query(store->db,
             format == 1 ? "SELECT 1 WHERE " HAS_ITEMS
                         : "SELECT 1 WHERE " HAS_ITEMS " OR " HAS_DOCUMENTS,
             DB_NUMBER(state->id));
    *has_any = db_next(store->db);
    return db_finish(store->db, error);
}

bool store_find_harvest(store *store, arena *arena, const char *key, harvest_state *state,
                        GError **error)
{
    db_query(store->db, "SELECT * FROM harvests WHERE key = ?1", DB_TEXT(key));
    *state = db_next(store->db) ? state_in_row(store->db, arena) : (harvest_state){.key = key};
    return db_finish(store->db, error);
}

bool store_save_harvest(store *store, harvest_state *state, GError **error)
{
    db *db = store->db;
    if (!state->id &&
        !db_one_number(db, "SELECT coalesce(max(id), 0) + 1 FROM harvests", &state->id, error))
        return false;
    db_query(db, "DELETE FROM harvests WHERE id = ?1", DB_NUMBER(state->id));
    if (!db_finish(db, error))
        return false;
    g_autofree char *insert = write_insert();
    db_value values[G_N_ELEMENTS(columns)];
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        values[i] = columns[i].is_text ? DB_TEXT(*(const char **)member(state, i))
                                       : DB_NUMBER(*(gint64 *)member(state, i));
    db_start(db, insert, values, G_N_ELEMENTS(values));
    return db_finish(db, error);
}

bool store_reset_harvest(store *store, const harvest_state *state, GError **error)
{
    harvest_state fresh = {.id = state->id,
                           .key = state->key,
                           .base_url = state->base_url,
                           .run = state->run,
                           .was_restricted = state->was_restricted,
                           .has_credentials = state->has_credentials};
    db_query(store->db, "DELETE FROM addresses WHERE harvest = ?1", DB_NUMBER(state->id));
    return db_finish(store->db, error) && store_save_harvest(store, &fresh, error);
}
