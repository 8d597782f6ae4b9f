#include "backends/sql/db/driver.h"

#include "backends/sql/db/functions.h"
#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

#define TEMPORARY_PREFIX "sqlite:file:/srugate-"
#define TEMPORARY_SUFFIX "?vfs=memdb"

enum { PATIENCE_MS = 5000, GLANCE_MS = 5, STEPS_BETWEEN_CHECKS = 1000 };
enum { MOST_KEPT = 200, LONGEST_KEPT = 4096 }; /* statements; and the bytes of one */

typedef struct {
    db db;
    sqlite3 *handle;
    sqlite3_stmt *statement;
    bool has_stepped;
    bool is_kept;         /* the statement is among these */
    GHashTable *prepared; /* a store's, by their text */
} connection;

const char *db_sqlite_path(const char *url)
{
    const char *path = text_after(url, "sqlite:");
    return path && text_after(path, "//") ? path + 2 : path;
}

char *db_temporary_url(void)
{
    static unsigned count;
    return g_strdup_printf(TEMPORARY_PREFIX "%u" TEMPORARY_SUFFIX, ++count);
}

bool db_is_temporary(const char *url)
{
    return g_str_has_prefix(url, TEMPORARY_PREFIX) && g_str_has_suffix(url, TEMPORARY_SUFFIX);
}

static void fail(connection *self)
{
    const char *what = self->db.access == DB_READ_FOREIGN ? "database" : "store";
    int code = sqlite3_errcode(self->handle);
    if (code == SQLITE_BUSY)
        db_fail(&self->db, self->db.access == DB_READ_FOREIGN ? ERROR_UNREACHABLE : ERROR_PLAIN,
                "another program is writing to the %s", what);
    else if (code == SQLITE_NOTADB)
        db_fail(&self->db, ERROR_PLAIN, "the file is not a %s", what);
    else if (code == SQLITE_CANTOPEN && self->db.access == DB_READ_STORE &&
             sqlite3_system_errno(self->handle) == ENOENT)
        db_fail(&self->db, ERROR_PLAIN, "nothing has been loaded or harvested into the store yet");
    else if (code == SQLITE_CANTOPEN && sqlite3_system_errno(self->handle))
        db_fail(&self->db, ERROR_PLAIN, "cannot open the %s: %s", what,
                g_strerror(sqlite3_system_errno(self->handle)));
    else
        db_fail(&self->db, code == SQLITE_TOOBIG ? ERROR_TOO_COSTLY : ERROR_PLAIN, "%s",
                sqlite3_errmsg(self->handle));
}

static void run(db *db, const char *script)
{
    connection *self = (connection *)db;
    if (sqlite3_exec(self->handle, script, NULL, NULL, NULL) != SQLITE_OK)
        fail(self);
}

static int is_given_up(void *db)
{
    return db_is_given_up(db);
}

static int wait_for_lock(void *db, int tries)
{
    g_usleep(GLANCE_MS * G_TIME_SPAN_MILLISECOND);
    return tries * GLANCE_MS < PATIENCE_MS && !db_is_given_up(db);
}

static void free_statement(void *statement)
{
    sqlite3_finalize(statement);
}

/* SQLite would count its memory, under a lock that all threads share. */
static void *configure(void *unused)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
    return unused;
}

static void open_file(db *db, const db_address *address)
{
    /* A store that is read may be written where the file allows it, to clear up after a crash. */
    static const int modes[] = {[DB_READ_FOREIGN] = SQLITE_OPEN_READONLY,
                                [DB_READ_STORE] = SQLITE_OPEN_READWRITE,
                                [DB_WRITE_STORE] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
    static GOnce configured = G_ONCE_INIT;
    g_once(&configured, configure, NULL);
    connection *self = (connection *)db;
    db->dialect = &sql_sqlite;
    self->prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_statement);
    /* A full path cannot be taken for a URI, or for one of SQLite's special names. */
    const char *path = db_sqlite_path(address->url);
    g_autofree char *name =
        db_is_temporary(address->url) ? g_strdup(path) : g_canonicalize_filename(path, NULL);
    if (sqlite3_open_v2(name, &self->handle,
                        modes[db->access] | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK) {
        fail(self);
        return;
    }
    sqlite3_busy_handler(self->handle, wait_for_lock, db);
    sqlite3_progress_handler(self->handle, STEPS_BETWEEN_CHECKS, is_given_up, db);
    functions_register(self->handle);
    run(db, "SELECT 1 FROM sqlite_schema LIMIT 1");
    if (db->access != DB_WRITE_STORE)
        run(db, "PRAGMA query_only = 1; PRAGMA cache_size = -8192");
}

static void close_file(db *db)
{
    connection *self = (connection *)db;
    g_hash_table_unref(self->prepared);
    sqlite3_close_v2(self->handle);
}

static void begin(db *db)
{
    int moved = 0;
    sqlite3_file_control(((connection *)db)->handle, NULL, SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved)
        db_fail(db, ERROR_UNREACHABLE, "the file has been moved");
    else
        run(db, "BEGIN");
}

static void end(db *db)
{
    if (!sqlite3_get_autocommit(((connection *)db)->handle))
        run(db, "ROLLBACK");
}

static void prepare(connection *self, const char *sql)
{
    self->is_kept = (self->statement = g_hash_table_lookup(self->prepared, sql));
    if (self->is_kept)
        return;
    if (sqlite3_prepare_v2(self->handle, sql, -1, &self->statement, NULL) != SQLITE_OK) {
        fail(self);
    } else if (self->db.access != DB_READ_FOREIGN && strlen(sql) <= LONGEST_KEPT) {
        if (g_hash_table_size(self->prepared) == MOST_KEPT)
            g_hash_table_remove_all(self->prepared);
        self->is_kept = g_hash_table_insert(self->prepared, g_strdup(sql), self->statement);
    }
}

static void start(db *db, const char *sql, const db_value *values, size_t count)
{
    connection *self = (connection *)db;
    self->has_stepped = false;
    prepare(self, sql);
    for (int i = 0; i < (int)count && i < sqlite3_bind_parameter_count(self->statement); i++) {
        if (values[i].type == DB_IS_NUMBER)
            sqlite3_bind_int64(self->statement, i + 1, values[i].number);
        else if (values[i].type == DB_IS_BYTES)
            sqlite3_bind_blob64(self->statement, i + 1, values[i].bytes, values[i].length,
                                SQLITE_STATIC);
        else
            sqlite3_bind_text(self->statement, i + 1, values[i].bytes, -1, SQLITE_STATIC);
    }
}

static void list_tables(db *db)
{
    start(db,
          "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')"
          " AND name NOT GLOB 'sqlite_*' ORDER BY 1",
          NULL, 0);
}

static bool next(db *db)
{
    connection *self = (connection *)db;
    self->has_stepped = true;
    int result = sqlite3_step(self->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        fail(self);
    return result == SQLITE_ROW;
}

static void finish(db *db)
{
    connection *self = (connection *)db;
    if (!self->has_stepped && !db->failure)
        next(db);
    (self->is_kept ? sqlite3_reset : sqlite3_finalize)(g_steal_pointer(&self->statement));
}

static const char *bytes(db *db, size_t column, size_t *length)
{
    sqlite3_stmt *row = ((connection *)db)->statement;
    const char *text = (const char *)sqlite3_column_text(row, (int)column);
    *length = sqlite3_column_bytes(row, (int)column);
    return text;
}

static gint64 number(db *db, size_t column)
{
    return sqlite3_column_int64(((connection *)db)->statement, (int)column);
}

static size_t column_count(db *db)
{
    return sqlite3_column_count(((connection *)db)->statement);
}

static const char *column_name(db *db, size_t column)
{
    return sqlite3_column_name(((connection *)db)->statement, (int)column);
}

/* By SQLite's own rules for a column's affinity. */
static column_kind kind_of_column(db *db, size_t column)
{
    const char *type = sqlite3_column_decltype(((connection *)db)->statement, (int)column);
    if (!type)
        return COLUMN_UNTYPED;
    if (strcasestr(type, "INT"))
        return COLUMN_INTEGER;
    bool is_text = strcasestr(type, "CHAR") || strcasestr(type, "CLOB") || strcasestr(type, "TEXT");
    return is_text ? COLUMN_TEXT : COLUMN_UNTYPED;
}

const db_driver driver_sqlite = {
    .size = sizeof(connection),
    .open = open_file,
    .close = close_file,
    .begin = begin,
    .end = end,
    .run = run,
    .start = start,
    .list_tables = list_tables,
    .next = next,
    .finish = finish,
    .bytes = bytes,
    .number = number,
    .column_count = column_count,
    .column_name = column_name,
    .column_kind = kind_of_column,
};
