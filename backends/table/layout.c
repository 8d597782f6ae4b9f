#include "backends/table/layout.h"

#include "base/error.h"
#include "base/text/edit_distance.h"
#include "records/index_words.h"

#include <string.h>

enum { MOST_LISTED = 30, MAX_TYPOS = 2 };

condition_scope table_scope(const table_settings *settings)
{
    condition_scope scope = settings->fields ? (condition_scope){0} : WHOLE_RECORDS;
    for (const mapped_column *each = settings->fields; each; each = each->next) {
        scope.fields |= words_fields_of(each->element);
        scope.has_date |= each->element == DC_DATE;
    }
    return scope;
}

/* Gives the database's own spelling, which quoting needs. The config may differ from it in case.
 */
static const char *find_name(const GPtrArray *names, const char *typed)
{
    g_autofree char *wanted = g_utf8_casefold(typed, -1);
    const char *found = NULL;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = g_utf8_casefold(names->pdata[i], -1);
        if (g_str_equal(names->pdata[i], typed) || (!found && g_str_equal(name, wanted)))
            found = names->pdata[i];
    }
    return found;
}

static const char *advise(arena *arena, const GPtrArray *names, const char *typed)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        if (edit_distance(typed, names->pdata[i], MAX_TYPOS) <= MAX_TYPOS)
            return arena_printf(arena, " (did you mean \"%s\"?)", (char *)names->pdata[i]);
        if (i <= MOST_LISTED)
            g_string_append_printf(all, "%s%s", i ? ", " : "",
                                   i < MOST_LISTED ? (char *)names->pdata[i] : "…");
    }
    return names->len > 0 ? arena_printf(arena, " (there are %s)", all->str) : "";
}

/* A dot divides a schema from its table, except in SQLite, which has none. */
static const char *quote_table(sql_writer *sql, const char *name)
{
    const char *dot = sql->dialect == &sql_sqlite ? NULL : strchr(name, '.');
    if (!dot)
        return sql_quote(sql, name);
    return sql_printf(sql, "%s.%s", sql_quote(sql, arena_strndup(sql->arena, name, dot - name)),
                      quote_table(sql, dot + 1));
}

const described_column *table_describe(db *db, sql_writer *sql, const char *table,
                                       const char **from, GError **error)
{
    g_autoptr(GPtrArray) tables = db_table_names(db, sql->arena, error);
    if (!tables)
        return NULL;
    const char *listed = find_name(tables, table);
    *from = sql_printf(sql, "%s t", quote_table(sql, listed ? listed : table));

    db_start(db, sql_printf(sql, "SELECT * FROM %s WHERE 1 = 0", *from), NULL, 0);
    db_next(db);
    described_column *columns = arena_array(sql->arena, described_column, db_column_count(db) + 1);
    for (size_t i = 0; i < db_column_count(db); i++)
        columns[i] =
            (described_column){arena_take(sql->arena, g_utf8_make_valid(db_column_name(db, i), -1)),
                               db_column_kind(db, i)};
    g_autoptr(GError) fault = NULL;
    if (db_finish(db, &fault))
        return columns;
    if (listed || fault->code == ERROR_UNREACHABLE)
        g_propagate_error(error, g_steal_pointer(&fault));
    else
        error_set(error, "there is no table or view \"%s\" that can be read%s", table,
                  advise(sql->arena, tables, table));
    return NULL;
}

static bool blame(const sql_name *name, GError **error)
{
    if ((*error)->code == ERROR_PLAIN) {
        g_prefix_error(error, "%s: ", name->where);
        (*error)->code = ERROR_HAS_LOCATION;
    }
    return false;
}

static bool find_column(table_layout *self, const described_column *columns, const sql_name *name,
                        table_column *found, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const described_column *each = columns; each->name; each++)
        g_ptr_array_add(names, (char *)each->name);
    guint at = 0;
    if (!g_ptr_array_find(names, find_name(names, name->name), &at)) {
        error_set(error, "%s has no column \"%s\"%s", self->settings->table.name, name->name,
                  advise(self->sql->arena, names, name->name));
        return blame(name, error);
    }
    found->sql = sql_printf(self->sql, "t.%s", sql_quote(self->sql, columns[at].name));
    found->kind = columns[at].kind;
    return true;
}

static bool find_id(table_layout *self, const described_column *columns, GError **error)
{
    const sql_name *name = &self->settings->id;
    if (!find_column(self, columns, name, &self->shape.id, error))
        return false;
    if (self->shape.id.kind != COLUMN_BYTES)
        return true;
    error_set(error,
              "%s holds bytes, and an id is text or a number; make a view that has it in hex",
              name->name);
    return blame(name, error);
}

static bool find_fields(table_layout *self, const described_column *columns, GError **error)
{
    table_column *fields = NULL;
    for (const mapped_column *each = self->settings->fields; each; each = each->next) {
        table_column field = {.fields = words_fields_of(each->element),
                              .is_date = each->element == DC_DATE};
        if (!find_column(self, columns, &each->column, &field, error))
            return false;
        field.separator = field.kind == COLUMN_LIST ? LIST_SEPARATOR : each->separator;
        fields = arena_grow(self->sql->arena, fields, self->shape.count, sizeof *fields);
        fields[self->shape.count++] = field;
    }
    self->shape.columns = fields ? fields : &self->marc;
    self->shape.count = MAX(self->shape.count, 1);
    return true;
}

table_layout *table_layout_new(db *db, const source_settings *source, GError **error)
{
    const table_settings *settings = table_settings_of(source);
    if (!table_settings_check(settings, error))
        return NULL;
    g_autoptr(sql_writer) sql = sql_writer_new(db_dialect(db));
    table_layout *self = arena_array(sql->arena, table_layout, 1);
    *self = (table_layout){
        .sql = sql,
        .settings = settings,
        .shape = {.id.fields = FIELD_BIT(OTHER), .has_other_charset = source->charset},
        .marc = {.fields = WHOLE_RECORDS.fields, .is_date = true, .is_marc = true}};
    const described_column *columns =
        table_describe(db, sql, settings->table.name, &self->from, error);
    bool is_found =
        (columns || blame(&settings->table, error)) && find_id(self, columns, error) &&
        (!settings->marc.name || find_column(self, columns, &settings->marc, &self->marc, error)) &&
        find_fields(self, columns, error);
    return is_found && g_steal_pointer(&sql) ? self : NULL;
}

void table_layout_free(table_layout *layout)
{
    sql_writer_free(layout->sql);
}
