#include "store/table_copy.h"

#include "store/engine.h"
#include "store/handle.h"

#define REGISTER "srugate_urns"

const primary_table primary_tables[] = {
    {"records", 1},
    {"items", 1},
    {"members", 1},
    {"commits", 1},
    {"harvests", 1},
    {"documents", 1},
    {"document_addresses", 2},
    {"texts", 2},
    {"addresses", 2},
    {"settings", 2},
    {0},
};

/* A column of the table that is written. */
typedef struct {
    const char *name;
    column_kind kind;
    gssize source; /* Its position in the SELECT; or -1. */
} copied_column;

/* PostgreSQL refuses a prepared statement whose table has gained columns, so this one must differ
 * from any that a migration runs. */
static GArray *list_columns(db *db, const char *table, arena *arena, GError **error)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(copied_column));
    db_start(db, arena_printf(arena, "SELECT * FROM %s WHERE 1 = 0", table), NULL, 0);
    db_next(db);
    for (size_t i = 0; i < db_column_count(db); i++) {
        copied_column each = {arena_strdup(arena, db_column_name(db, i)), db_column_kind(db, i),
                              -1};
        g_array_append_val(columns, each);
    }
    return db_finish(db, error) ? g_steal_pointer(&columns) : NULL;
}

static void find_sources(db *from, GArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        copied_column *each = &g_array_index(columns, copied_column, i);
        for (size_t source = 0; source < db_column_count(from); source++)
            if (g_str_equal(db_column_name(from, source), each->name))
                each->source = (gssize)source;
    }
}

static db_value value_for(const copied_column *column, db *from)
{
    size_t length;
    const char *bytes = column->source < 0 ? NULL : db_bytes(from, column->source, &length);
    if (!bytes || column->kind == COLUMN_TEXT)
        return DB_TEXT(bytes);
    return column->kind == COLUMN_INTEGER ? DB_NUMBER(db_number(from, column->source))
                                          : DB_BYTES(bytes, length);
}

/* Gives a text such as "members(spec, change)". */
static char *write_target(const char *table, const GArray *columns)
{
    GString *target = g_string_new(table);
    for (guint i = 0; i < columns->len; i++)
        g_string_append_printf(target, "%s%s", i == 0 ? "(" : ", ",
                               g_array_index(columns, copied_column, i).name);
    return g_string_free(g_string_append_c(target, ')'), false);
}

bool copy_rows(db *from, const char *select, db *to, const char *table, GError **error)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) columns = list_columns(to, table, scratch, error);
    if (!columns)
        return false;
    g_autofree char *target = write_target(table, columns);
    db_value *values = arena_array(scratch, db_value, columns->len);
    db_start(from, select, NULL, 0);
    bool has_row = db_next(from);
    find_sources(from, columns);
    bool is_written = true;
    for (; is_written && has_row; has_row = db_next(from)) {
        for (guint i = 0; i < columns->len; i++)
            values[i] = value_for(&g_array_index(columns, copied_column, i), from);
        is_written = db_insert(to, target, values, columns->len, error);
    }
    return db_finish(from, is_written ? error : NULL) && is_written;
}

static bool copy_about(db *from, store *to, GError **error)
{
    gint64 identity;
    if (!db_one_number(from, "SELECT identity FROM about", &identity, error) ||
        !db_one_number(from, "SELECT last_id FROM about", &to->last_id, error) ||
        !db_one_number(from, "SELECT last_change FROM about", &to->last_change, error))
        return false;
    to->last_change_at_begin = to->last_change;
    db_query(to->db, "UPDATE about SET identity = ?1, last_id = ?2, last_change = ?3",
             DB_NUMBER(identity), DB_NUMBER(to->last_id), DB_NUMBER(to->last_change));
    return db_finish(to->db, error);
}

/* In PostgreSQL, TRUNCATE would show empty tables to the searches that began before it. */
bool copy_primary_tables(db *from, store *to, GError **error)
{
    gint64 format;
    to->knows_of_texts = false;
    if (!store_engine_of(from)->read_format(from, &format, error) || !copy_about(from, to, error))
        return false;
    for (const primary_table *each = primary_tables; each->name; each++) {
        g_autofree char *delete = g_strconcat("DELETE FROM ", each->name, NULL);
        g_autofree char *select = g_strconcat("SELECT * FROM ", each->name, NULL);
        if (!db_run(to->db, delete, error) ||
            (format >= each->first_format && !copy_rows(from, select, to->db, each->name, error)))
            return false;
    }
    return true;
}

/* Gives the statement that made the register, which the caller frees; or NULL if there is none. */
static bool define_register(db *db, char **definition, GError **error)
{
    db_query(db, "SELECT sql FROM sqlite_schema WHERE name = ?1", DB_TEXT(REGISTER));
    *definition = db_next(db) ? g_strdup(db_text(db, 0)) : NULL;
    return db_finish(db, error);
}

bool has_urn_register(db *db, bool *has_one, GError **error)
{
    g_autofree char *definition = NULL;
    bool is_known = define_register(db, &definition, error);
    *has_one = definition;
    return is_known && (!definition || db_one_number(db, "SELECT count(given) FROM " REGISTER,
                                                     &(gint64){0}, error));
}

/* The register's owner makes its indexes again when it next uses it. */
bool copy_urn_register(db *from, db *to, GError **error)
{
    g_autofree char *definition = NULL;
    if (!define_register(from, &definition, error))
        return false;
    if (!definition)
        return true;
    if (!db_run(to, "DROP TABLE IF EXISTS " REGISTER, error))
        return false;
    db_start(to, definition, NULL, 0);
    return db_finish(to, error) && copy_rows(from, "SELECT * FROM " REGISTER, to, REGISTER, error);
}
