#include "backends/sql/store.h"

#include "backends/sql/functions.h"
#include "base/error.h"
#include "base/text.h"
#include "cql/pattern.h"
#include "records/formats.h"

#include <string.h>

#define TEMPORARY_PREFIX "file:/srugate-"
#define TEMPORARY_SUFFIX "?vfs=memdb"

enum { APPLICATION_ID = 0x53525547 /* "SRUG" */, FORMAT_VERSION = 1, PATIENCE_MS = 5000 };

/* `records` is the store. The other tables can be made again from it. */
static const char schema[] =
    "CREATE TABLE about(identity INTEGER NOT NULL);"
    "INSERT INTO about VALUES (random());"
    "CREATE TABLE records(id INTEGER PRIMARY KEY, own_id TEXT, digest INTEGER NOT NULL,"
    " first_day INTEGER, last_day INTEGER, format TEXT NOT NULL, charset TEXT, data BLOB NOT NULL);"
    "CREATE INDEX records_by_own_id ON records(own_id);"
    "CREATE INDEX records_by_digest ON records(digest);"
    "CREATE INDEX records_by_date ON records(first_day, last_day);"
    "CREATE TABLE filing(id INTEGER PRIMARY KEY, title TEXT, creator TEXT, date TEXT);"
    "CREATE TABLE terms(term TEXT PRIMARY KEY, fields INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE headings(term TEXT PRIMARY KEY, fields INTEGER NOT NULL, display TEXT NOT NULL)"
    " WITHOUT ROWID;"
    "CREATE VIRTUAL TABLE words USING fts5(%s tokenize = \"ascii tokenchars '" VALUE_EDGE "'\");"
    "PRAGMA application_id = %d;"
    "PRAGMA user_version = %d;";

const char *store_path(const char *url)
{
    const char *path = text_after(url, "sqlite:");
    return path && text_after(path, "//") ? path + 2 : path;
}

char *store_temporary_url(void)
{
    static unsigned count;
    return g_strdup_printf("sqlite:" TEMPORARY_PREFIX "%u" TEMPORARY_SUFFIX, ++count);
}

bool store_is_temporary(const char *path)
{
    return g_str_has_prefix(path, TEMPORARY_PREFIX) && g_str_has_suffix(path, TEMPORARY_SUFFIX);
}

void store_set_error(sqlite3 *db, GError **error)
{
    int code = sqlite3_errcode(db);
    if (code == SQLITE_BUSY)
        error_set(error, "another program is writing to the store");
    else if (code == SQLITE_NOTADB)
        error_set(error, "the file is not a store");
    else if (code == SQLITE_CANTOPEN && sqlite3_system_errno(db))
        error_set(error, "cannot open the store: %s", g_strerror(sqlite3_system_errno(db)));
    else
        g_set_error_literal(error, SRUGATE_ERROR, code, sqlite3_errmsg(db));
}

bool store_run(sqlite3 *db, const char *sql, GError **error)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || store_fail(db, error);
}

sqlite3_stmt *store_prepare(sqlite3 *db, const char *sql, GError **error)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) != SQLITE_OK)
        store_set_error(db, error);
    return statement;
}

bool store_finish(sqlite3_stmt *statement, GError **error)
{
    return sqlite3_reset(statement) == SQLITE_OK || store_fail(sqlite3_db_handle(statement), error);
}

gint64 store_number(sqlite3 *db, const char *sql)
{
    g_autoptr(sqlite3_stmt) row = store_prepare(db, sql, NULL);
    return row && sqlite3_step(row) == SQLITE_ROW ? sqlite3_column_int64(row, 0) : 0;
}

gint64 store_identity(sqlite3 *db)
{
    return store_number(db, "SELECT identity FROM about");
}

static sqlite3 *open_file(const char *path, int flags, GError **error)
{
    /* A full path cannot be taken for a URI, or for one of SQLite's special names. */
    g_autofree char *name =
        store_is_temporary(path) ? g_strdup(path) : g_canonicalize_filename(path, NULL);
    g_autoptr(sqlite3) db = NULL;
    if (sqlite3_open_v2(name, &db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK) {
        store_set_error(db, error);
        return NULL;
    }
    sqlite3_busy_timeout(db, PATIENCE_MS);
    return store_run(db, "SELECT 1 FROM sqlite_schema LIMIT 1", error) ? g_steal_pointer(&db)
                                                                       : NULL;
}

static bool is_blank(sqlite3 *db)
{
    return store_number(db, "SELECT count(*) = 0 FROM sqlite_schema");
}

static bool check_format(sqlite3 *db, GError **error)
{
    if (store_number(db, "PRAGMA application_id") != APPLICATION_ID)
        return error_fail(error, is_blank(db) ? "the store is empty; fill it with \"srugate load\""
                                              : "the file is some other program's database");
    gint64 version = store_number(db, "PRAGMA user_version");
    return version == FORMAT_VERSION ||
           error_fail(error,
                      "the store has format %" G_GINT64_FORMAT
                      ", and this srugate reads format %d; upgrade srugate",
                      version, FORMAT_VERSION);
}

sqlite3 *store_open_to_read(const char *path, GError **error)
{
    if (!store_is_temporary(path) && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        error_set(error, "there is no such store; create it with \"srugate load\"");
        return NULL;
    }
    /* Writing is allowed where the file allows it, so that SQLite can clear up after a crash. */
    g_autoptr(sqlite3) db = open_file(path, SQLITE_OPEN_READWRITE, error);
    if (!db || !check_format(db, error) || !store_run(db, "PRAGMA query_only = 1", error))
        return NULL;
    functions_register(db);
    return g_steal_pointer(&db);
}

static bool create_tables(sqlite3 *db, GError **error)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        g_string_append_printf(columns, "%s, ", cql_field_names[field]);
    g_autofree char *sql = g_strdup_printf(schema, columns->str, APPLICATION_ID, FORMAT_VERSION);
    return store_run(db, sql, error);
}

sqlite3 *store_open_to_write(const char *path, GError **error)
{
    g_autoptr(sqlite3) db = open_file(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, error);
    if (!db)
        return NULL;
    /* A write-ahead log lets searches go on during a load. A new store has none to serve. */
    bool ready = is_blank(db)
                     ? store_run(db, "PRAGMA page_size = 16384", error)
                     : check_format(db, error) && store_run(db, "PRAGMA journal_mode = WAL", error);
    if (!ready || !store_run(db, "PRAGMA cache_size = -32768; BEGIN IMMEDIATE", error))
        return NULL;
    ready = is_blank(db) ? create_tables(db, error) : check_format(db, error);
    return ready ? g_steal_pointer(&db) : NULL;
}

bool store_commit(sqlite3 *db, GError **error)
{
    if (!store_run(db, "COMMIT", error))
        return false;
    /* Back to one file, which can be copied and be read from a read-only folder. While a server
     * has the store open this fails, and the log stays, emptied. */
    store_run(db, "PRAGMA wal_checkpoint(TRUNCATE)", NULL);
    sqlite3_busy_timeout(db, 0);
    store_run(db, "PRAGMA journal_mode = DELETE", NULL);
    return true;
}

record_original store_original(sqlite3_stmt *row)
{
    const record_format *format = format_named((const char *)sqlite3_column_text(row, 0));
    const char *charset = g_intern_string((const char *)sqlite3_column_text(row, 1));
    const void *data = sqlite3_column_blob(row, 2);
    /* Bytes under a name that is not known will fail to read, as any damaged record does. */
    return (record_original){format ? format : &format_iso2709, charset,
                             g_bytes_new(data, sqlite3_column_bytes(row, 2))};
}
