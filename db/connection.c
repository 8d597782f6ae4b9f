/* The calls of db.h, each passed on to the driver for the kind of database, and the helpers that
 * driver.h offers the drivers. */
#include "db/driver.h"

#include "base/error.h"
#include "base/text/text.h"

#include <string.h>

/* A statement gets a little longer than its deadline, so that the caller's own timer reports the
 * timeout. */
enum { GRACE_MS = 200, ROWS_BETWEEN_CHECKS = 32 };

static const struct {
    const char *schemes;
    const db_driver *driver;
    const char *library;
} kinds[] = {
    [DB_SQLITE] = {"sqlite", &driver_sqlite, "SQLite"},
    [DB_POSTGRES] = {"postgresql postgres", POSTGRES_DRIVER, "libpq"},
    [DB_ODBC] = {"odbc", ODBC_DRIVER, "unixODBC"},
};

db_kind db_kind_of(const char *url)
{
    g_autofree char *scheme = g_strndup(url, strcspn(url, ":"));
    const char *rest = url + strlen(scheme);
    for (db_kind kind = DB_SQLITE; kind <= DB_ODBC && *rest; kind++)
        if (text_is_one_of(scheme, kinds[kind].schemes) &&
            (kind != DB_POSTGRES || text_after(rest, "://")))
            return kind;
    return DB_NONE;
}

void db_fail(db *db, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    message[strcspn(message, "\n")] = '\0';
    /* A failure after the deadline is most likely the server giving up, perhaps while it waited for
     * a lock. */
    code = db_limit_reached(db) ? ERROR_UNREACHABLE : code;
    db->is_broken |= code == ERROR_UNREACHABLE;
    if (!db->failure)
        db->failure = g_error_new_literal(SRUGATE_ERROR, code, message);
}

void db_note_damage(db *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *finding = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    db_fail(db, ERROR_DAMAGED,
            "the store is damaged (%s); put a backup in its place, or load a new store", finding);
}

bool db_check_and_clear(db *db, GError **error)
{
    if (!db->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&db->failure));
    return false;
}

milliseconds db_now(void)
{
    return g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;
}

db_limit db_limit_in(milliseconds time, const atomic_bool *cancelled)
{
    return (db_limit){db_now() + time, cancelled};
}

bool db_limit_reached(const db *db)
{
    return (db->limit.cancelled && *db->limit.cancelled) ||
           (db->limit.deadline && db_now() >= db->limit.deadline + GRACE_MS);
}

milliseconds db_time_left(const db *db)
{
    return db->limit.deadline ? MAX(db->limit.deadline + GRACE_MS - db_now(), 1) : 0;
}

db *db_open(const db_address *address, db_limit limit, GError **error)
{
    db_kind kind = db_kind_of(address->url);
    const db_driver *driver = kinds[kind].driver;
    if (!driver) {
        error_set(error, "this srugate was built without %s", kinds[kind].library);
        return NULL;
    }
    g_autoptr(db) self = g_malloc0(driver->size);
    *self = (db){.driver = driver, .access = address->access, .limit = limit};
    driver->open(self, address);
    self->limit = (db_limit){0};
    return db_check_and_clear(self, error) ? g_steal_pointer(&self) : NULL;
}

void db_close(db *db)
{
    db->driver->close(db);
    g_clear_error(&db->failure);
    g_free(db);
}

const sql_dialect *db_dialect(const db *db)
{
    return db->dialect;
}

void db_set_cancel_flag(db *db, const atomic_bool *cancelled)
{
    db->limit.cancelled = cancelled;
}

bool db_begin(db *db, db_limit limit, GError **error)
{
    db->limit = limit;
    db->driver->begin(db);
    return db_check_and_clear(db, error);
}

bool db_end(db *db)
{
    db->limit.cancelled = NULL;
    if (!db->is_broken)
        db->driver->end(db);
    db->limit = (db_limit){0};
    return db_check_and_clear(db, NULL) && !db->is_broken;
}

void db_start_for_keys(db *db, db_keys keys, const char *sql, const db_value *values, size_t count)
{
    db->rows = 0;
    if (db->driver->store_rows)
        db->driver->store_rows(db, sql, keys);
    db->driver->start(db, sql, values, count);
}

void db_start(db *db, const char *sql, const db_value *values, size_t count)
{
    db_start_for_keys(db, DB_ALL_KEYS, sql, values, count);
}

void db_start_written(db *db, const sql_writer *writer, const char *sql)
{
    db_value *values = arena_array(writer->arena, db_value, writer->count + 1);
    for (size_t i = 0; i < writer->count; i++)
        values[i] = DB_TEXT(writer->parameters[i]);
    db_start(db, sql, values, writer->count);
}

GPtrArray *db_table_names(db *db, arena *arena, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (db->driver->list_tables(db); db_next(db);)
        g_ptr_array_add(names, arena_take(arena, g_utf8_make_valid(db_text(db, 0), -1)));
    return db_finish(db, error) ? g_steal_pointer(&names) : NULL;
}

bool db_next(db *db)
{
    if (db->rows++ % ROWS_BETWEEN_CHECKS == 0 && db_limit_reached(db))
        db_fail(db, ERROR_UNREACHABLE, "it did not answer in time");
    return !db->failure && db->driver->next(db);
}

bool db_finish(db *db, GError **error)
{
    db->driver->finish(db);
    return db_check_and_clear(db, error);
}

const char *db_bytes(db *db, size_t column, size_t *length)
{
    *length = 0;
    return db->driver->bytes(db, column, length);
}

const char *db_text(db *db, size_t column)
{
    return db_bytes(db, column, &(size_t){0});
}

gint64 db_number(db *db, size_t column)
{
    if (db->driver->number)
        return db->driver->number(db, column);
    const char *text = db_text(db, column);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

size_t db_column_count(db *db)
{
    return db->failure ? 0 : db->driver->column_count(db);
}

const char *db_column_name(db *db, size_t column)
{
    return db->driver->column_name(db, column);
}

column_kind db_column_kind(db *db, size_t column)
{
    return db->driver->column_kind(db, column);
}

bool db_insert(db *db, const char *target, const db_value *values, size_t count, GError **error)
{
    db->driver->insert(db, target, values, count);
    return db_check_and_clear(db, error);
}

bool db_run(db *db, const char *sql, GError **error)
{
    db->driver->run(db, sql);
    return db_check_and_clear(db, error);
}

bool db_one_number(db *db, const char *sql, gint64 *number, GError **error)
{
    db_start(db, sql, NULL, 0);
    *number = db_next(db) ? db_number(db, 0) : 0;
    return db_finish(db, error);
}

char *db_rewrite_placeholders(const char *sql, bool with_dollars, const db_value *values,
                              GPtrArray *order)
{
    GString *out = g_string_new(NULL);
    for (char quote = '\0'; *sql;) {
        if (*sql != '?' || quote) {
            if (*sql == quote)
                quote = '\0';
            else if (!quote && strchr("'\"`", *sql))
                quote = *sql;
            g_string_append_c(out, *sql++);
            continue;
        }
        g_ptr_array_add(order, (void *)&values[g_ascii_strtoull(sql + 1, (char **)&sql, 10) - 1]);
        g_string_append_printf(out, with_dollars ? "$%u" : "?", order->len);
    }
    return g_string_free(out, false);
}
