/* The driver for SQLite. */
#include "base/error.h"
#include "base/text/text.h"
#include "db/sqlite_connection.h"
#include "db/sqlite_functions.h"
#include "db/sqlite_rows.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define TEMPORARY_PREFIX "sqlite:file:/srugate-"
#define TEMPORARY_SUFFIX "?vfs=memdb"

enum { LOCK_PAUSE_MS = 1, WRITER_CHECK_MS = 20, WRITER_TIMEOUT_MS = 1000, OPENING_PAUSE_MS = 5 };
enum { STEPS_BETWEEN_CHECKS = 1000, MOST_OPENINGS = 10 };
enum { MOST_KEPT_STATEMENTS = 200, LONGEST_KEPT_STATEMENT = 4096 };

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

/* SQLite sees the guard's refusals as I/O errors, and not every part of it passes those on. */
static void note_guard_fault(sqlite_connection *self, bool looks_at_file)
{
    if (!self->guard)
        return;
    guint32 page = self->guard->damaged_page;
    if ((looks_at_file || page) && guard_is_replaced(self->guard))
        db_fail(&self->db, self->db.access == DB_READ_STORE ? ERROR_TRY_AGAIN : ERROR_PLAIN,
                "the file was replaced, moved or removed while it was in use");
    else if (page)
        db_note_damage(&self->db, "page %u is missing or not as it was written", page);
}

/* Why no file can be made beside the database, or 0. */
static int folder_fault(const sqlite_connection *self)
{
    g_autofree char *folder = g_path_get_dirname(self->name);
    return access(folder, W_OK) == 0 ? 0 : errno;
}

/* If SQLite cannot make a file, it tries to read it, and then reports only that it is missing. */
static void fail_to_open(sqlite_connection *self, const char *what)
{
    db *db = &self->db;
    int cause = sqlite3_system_errno(self->handle);
    int file_fault = access(self->name, R_OK) == 0 ? 0 : errno;
    int cannot_make = folder_fault(self);
    if (db->access == DB_READ_STORE && file_fault == ENOENT)
        db_fail(db, ERROR_GONE,
                "there is no such store; nothing has been loaded or harvested into it yet");
    else if (db->access == DB_WRITE_STORE && file_fault == ENOENT && cannot_make)
        db_fail(db, ERROR_PLAIN, "cannot create a file in its folder: %s", g_strerror(cannot_make));
    else if (db->access == DB_READ_EXTERNAL && !file_fault && cannot_make)
        db_fail(db, ERROR_PLAIN,
                "to read a database in WAL mode, SQLite must create files in its folder: %s",
                g_strerror(cannot_make));
    else
        db_fail(db, ERROR_PLAIN, "cannot open the %s: %s", what,
                cause ? g_strerror(cause) : sqlite3_errmsg(self->handle));
}

void sqlite_fail(sqlite_connection *self)
{
    db *db = &self->db;
    bool is_external = db->access == DB_READ_EXTERNAL;
    const char *what = is_external ? "database" : "store";
    int code = sqlite3_errcode(self->handle);
    int cause = sqlite3_system_errno(self->handle);
    const char *message = sqlite3_errmsg(self->handle);
    note_guard_fault(self, true);
    if (self->has_given_way)
        db_fail(db, ERROR_TRY_AGAIN, "another program is writing to the store");
    else if (code == SQLITE_BUSY)
        db_fail(db, is_external ? ERROR_UNREACHABLE : ERROR_PLAIN,
                "another program is writing to the %s", what);
    else if (code == SQLITE_NOTADB)
        db_fail(db, ERROR_PLAIN, "the file is not a %s, or its beginning is damaged", what);
    else if (code == SQLITE_CORRUPT && !is_external)
        db_note_damage(db, "%s", message);
    else if (db->access == DB_SCRATCH &&
             (code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_CANTOPEN))
        db_fail(
            db, ERROR_PLAIN,
            "cannot write a temporary copy (%s); set TMPDIR to a folder with room for the store",
            message);
    else if (code == SQLITE_READONLY && db->access == DB_WRITE_STORE)
        db_fail(db, ERROR_PLAIN, "%s; run this as a user who may write to the file and its folder",
                message);
    else if (code == SQLITE_CANTOPEN ||
             (is_external && sqlite3_extended_errcode(self->handle) == SQLITE_READONLY_DIRECTORY))
        fail_to_open(self, what);
    else if (code == SQLITE_IOERR && cause)
        db_fail(db, ERROR_PLAIN, "%s (%s)", message, g_strerror(cause));
    else
        db_fail(db, code == SQLITE_TOOBIG ? ERROR_TOO_COSTLY : ERROR_PLAIN, "%s", message);
}

static void run(db *db, const char *script)
{
    sqlite_connection *self = (sqlite_connection *)db;
    sqlite_store_rows(self);
    if (!db->failure && sqlite3_exec(self->handle, script, NULL, NULL, NULL) != SQLITE_OK)
        sqlite_fail(self);
    note_guard_fault(self, true);
}

int sqlite_try(sqlite_connection *self, const char *script, milliseconds timeout)
{
    self->lock_timeout = timeout;
    int result = sqlite3_exec(self->handle, script, NULL, NULL, NULL);
    self->lock_timeout = LOCK_TIMEOUT_MS;
    return result;
}

/* A writer can turn the -wal on only while nobody reads, so a long read makes way for it. */
bool sqlite_must_stop(sqlite_connection *self)
{
    if (self->next_writer_check && db_now() >= self->next_writer_check) {
        self->next_writer_check = db_now() + WRITER_CHECK_MS;
        self->has_given_way |= !self->guard->has_wal && guard_has_writer(self->guard);
    }
    return self->has_given_way || db_limit_reached(&self->db);
}

static int on_progress(void *self)
{
    return sqlite_must_stop(self);
}

static bool has_wal(const sqlite_connection *self)
{
    return self->guard && self->guard->has_wal;
}

/* Each try for the lock reads the -wal, and so learns of any commit since the try before. */
static bool has_seen_commit(sqlite_connection *self)
{
    unsigned before = self->data_version;
    if (has_wal(self))
        sqlite3_file_control(self->handle, "main", SQLITE_FCNTL_DATA_VERSION, &self->data_version);
    return self->data_version != before;
}

/* The timeout is for one other writer's transaction. Any number of them may come first. */
static int wait_for_lock(void *context, int tries)
{
    sqlite_connection *self = context;
    if (has_seen_commit(self) || tries == 0)
        self->waiting_since = db_now();
    if (db_now() - self->waiting_since >= self->lock_timeout || db_limit_reached(&self->db))
        return false;
    g_usleep(LOCK_PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    return true;
}

static void free_statement(void *statement)
{
    sqlite3_finalize(statement);
}

/* By default SQLite counts its memory, under a lock that all threads share. */
static void *configure(void *unused)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
    return unused;
}

static void open_handle(sqlite_connection *self)
{
    /* Even a reader opens a store for writing where the file allows that, so that it can clear up
     * after a crash. */
    static const struct {
        int mode;
        const char *setup;
    } by_access[] = {
        [DB_READ_EXTERNAL] = {SQLITE_OPEN_READONLY,
                              "PRAGMA query_only = 1; PRAGMA cache_size = -8192"},
        [DB_READ_STORE] =
            {SQLITE_OPEN_READWRITE,
             "PRAGMA query_only = 1; PRAGMA cache_size = -4096; PRAGMA cell_size_check = 1"},
        /* Without secure_delete, a page that is freed may never be written, nor get a checksum. */
        [DB_WRITE_STORE] =
            {SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
             "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = 1; PRAGMA cell_size_check = 1"},
        [DB_SCRATCH] = {SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, "PRAGMA journal_mode = OFF"},
    };
    db *db = &self->db;
    self->vfs = self->is_guarded ? guarded_vfs_new(self->name, self->application) : NULL;
    self->guard = self->vfs ? &self->vfs->guard : NULL;
    if (sqlite3_open_v2(self->name, &self->handle,
                        by_access[db->access].mode | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                        self->vfs ? self->vfs->vfs.zName : NULL) != SQLITE_OK) {
        sqlite_fail(self);
        return;
    }
    /* This has an effect only on a file that is still empty. */
    if (self->guard)
        sqlite3_file_control(self->handle, "main", SQLITE_FCNTL_RESERVE_BYTES,
                             &(int){PAGE_CHECKSUM_SIZE});
    sqlite3_busy_handler(self->handle, wait_for_lock, self);
    sqlite3_progress_handler(self->handle, STEPS_BETWEEN_CHECKS, on_progress, self);
    sqlite_register_functions(self->handle, self->application ? self->application->function : NULL);
    run(db, "SELECT 1 FROM sqlite_schema LIMIT 1");
    if (!db->failure)
        run(db, by_access[db->access].setup);
}

static void close_handle(sqlite_connection *self)
{
    if (!self->is_kept)
        sqlite3_finalize(g_steal_pointer(&self->statement));
    g_hash_table_remove_all(self->prepared);
    sqlite_drop_rows(self);
    /* This removes the -wal. It succeeds only for the last connection to the file. */
    if (has_wal(self) && file_is_of(&self->guard->header, self->application)) {
        sqlite_try(self, "ROLLBACK", 0);
        sqlite_try(self, "PRAGMA query_only = 0; PRAGMA journal_mode = DELETE", 0);
    }
    sqlite3_close(g_steal_pointer(&self->handle));
    g_clear_pointer(&self->vfs, guarded_vfs_free);
    self->guard = NULL;
}

/* It tries several times. The file may be replaced just as it is opened, and a reader without write
 * permission may come upon a -wal whose -shm the writer has yet to make. */
static void open_anew(sqlite_connection *self)
{
    for (int tries = 1;; tries++) {
        close_handle(self);
        open_handle(self);
        const GError *fault = self->db.failure;
        if (!fault || tries == MOST_OPENINGS || self->db.is_broken ||
            (fault->code != ERROR_TRY_AGAIN && !has_wal(self)))
            return;
        g_clear_error(&self->db.failure);
        g_usleep(OPENING_PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    }
}

static void open_file(db *db, const db_address *address)
{
    static GOnce configured = G_ONCE_INIT;
    g_once(&configured, configure, NULL);
    sqlite_connection *self = (sqlite_connection *)db;
    db->dialect = &sql_sqlite;
    self->lock_timeout = LOCK_TIMEOUT_MS;
    self->prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_statement);
    /* A full path cannot be taken for a URI, or for one of SQLite's special names. */
    const char *path = db_sqlite_path(address->url);
    bool is_file = db->access != DB_SCRATCH && !db_is_temporary(address->url);
    self->name = is_file ? g_canonicalize_filename(path, NULL) : g_strdup(path);
    self->application = address->application;
    self->is_guarded = is_file && db->access != DB_READ_EXTERNAL;
    open_anew(self);
}

static void close_file(db *db)
{
    sqlite_connection *self = (sqlite_connection *)db;
    /* If the file has been replaced, our logs are still beside its successor, and another program
     * would replay them onto it. Opening the successor makes the guard remove them. */
    if (db->access == DB_WRITE_STORE && self->guard && guard_is_replaced(self->guard)) {
        close_handle(self);
        db->access = DB_READ_STORE;
        open_handle(self);
    }
    close_handle(self);
    g_hash_table_unref(self->prepared);
    g_free(self->name);
}

/* Waits for a writer to turn the -wal on. It returns false if the writer stays without doing so,
 * which means that it is not srugate, and that giving way to it is of no use. */
static bool wait_for_writer(sqlite_connection *self)
{
    for (milliseconds end = db_now() + WRITER_TIMEOUT_MS; guard_has_writer(self->guard);) {
        if (db_now() >= end || db_limit_reached(&self->db))
            return false;
        g_usleep(LOCK_PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    }
    return true;
}

static void begin_on_store(sqlite_connection *self)
{
    bool gives_way = !self->has_given_way || !self->guard || wait_for_writer(self);
    self->has_given_way = false;
    if (!self->handle || guard_is_stale(self->guard))
        open_anew(self);
    if (self->db.failure) {
        self->db.is_broken = true;
        return;
    }
    run(&self->db, "BEGIN");
    self->next_writer_check = gives_way ? db_now() + WRITER_CHECK_MS : 0;
}

static void begin(db *db)
{
    sqlite_connection *self = (sqlite_connection *)db;
    if (self->is_guarded) {
        begin_on_store(self);
        return;
    }
    int moved = 0;
    sqlite3_file_control(self->handle, NULL, SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved)
        db_fail(db, ERROR_UNREACHABLE, "the file has been moved");
    else
        run(db, "BEGIN");
}

static void end(db *db)
{
    sqlite_connection *self = (sqlite_connection *)db;
    bool has_given_way = self->has_given_way;
    self->has_given_way = false;
    self->next_writer_check = 0;
    if (!sqlite3_get_autocommit(self->handle) &&
        sqlite_try(self, "ROLLBACK", LOCK_TIMEOUT_MS) != SQLITE_OK)
        sqlite_fail(self);
    self->has_given_way = has_given_way;
    if (has_wal(self))
        close_handle(self);
}

static void prepare(sqlite_connection *self, const char *sql)
{
    self->is_kept = (self->statement = g_hash_table_lookup(self->prepared, sql));
    if (self->is_kept)
        return;
    if (sqlite3_prepare_v2(self->handle, sql, -1, &self->statement, NULL) != SQLITE_OK) {
        sqlite_fail(self);
    } else if (self->db.access != DB_READ_EXTERNAL && strlen(sql) <= LONGEST_KEPT_STATEMENT) {
        if (g_hash_table_size(self->prepared) == MOST_KEPT_STATEMENTS)
            g_hash_table_remove_all(self->prepared);
        self->is_kept = g_hash_table_insert(self->prepared, g_strdup(sql), self->statement);
    }
}

static void start(db *db, const char *sql, const db_value *values, size_t count)
{
    sqlite_connection *self = (sqlite_connection *)db;
    sqlite_store_rows(self);
    self->has_stepped = false;
    prepare(self, sql);
    size_t parameters = sqlite3_bind_parameter_count(self->statement);
    for (size_t i = 0; i < MIN(count, parameters); i++)
        sqlite_bind(self->statement, i, &values[i], -1);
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
    sqlite_connection *self = (sqlite_connection *)db;
    self->has_stepped = true;
    int result = sqlite3_step(self->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        sqlite_fail(self);
    return result == SQLITE_ROW;
}

static void finish(db *db)
{
    sqlite_connection *self = (sqlite_connection *)db;
    if (!self->has_stepped && !db->failure)
        next(db);
    (self->is_kept ? sqlite3_reset : sqlite3_finalize)(g_steal_pointer(&self->statement));
    /* For a writer, looking for a replaced file after each statement would be slow. Its COMMIT does
     * that. */
    note_guard_fault(self, db->access == DB_READ_STORE);
}

static const char *bytes(db *db, size_t column, size_t *length)
{
    sqlite3_stmt *row = ((sqlite_connection *)db)->statement;
    const char *text = (const char *)sqlite3_column_text(row, (int)column);
    *length = sqlite3_column_bytes(row, (int)column);
    return text;
}

static gint64 number(db *db, size_t column)
{
    return sqlite3_column_int64(((sqlite_connection *)db)->statement, (int)column);
}

static size_t column_count(db *db)
{
    return sqlite3_column_count(((sqlite_connection *)db)->statement);
}

static const char *column_name(db *db, size_t column)
{
    return sqlite3_column_name(((sqlite_connection *)db)->statement, (int)column);
}

/* This follows SQLite's own rules for a column's affinity. */
static column_kind kind_of_column(db *db, size_t column)
{
    const char *type = sqlite3_column_decltype(((sqlite_connection *)db)->statement, (int)column);
    if (!type)
        return COLUMN_UNTYPED;
    if (strcasestr(type, "INT"))
        return COLUMN_INTEGER;
    bool is_text = strcasestr(type, "CHAR") || strcasestr(type, "CLOB") || strcasestr(type, "TEXT");
    return is_text ? COLUMN_TEXT : COLUMN_UNTYPED;
}

const db_driver driver_sqlite = {
    .size = sizeof(sqlite_connection),
    .open = open_file,
    .close = close_file,
    .begin = begin,
    .end = end,
    .run = run,
    .start = start,
    .insert = sqlite_insert,
    .list_tables = list_tables,
    .next = next,
    .finish = finish,
    .bytes = bytes,
    .number = number,
    .column_count = column_count,
    .column_name = column_name,
    .column_kind = kind_of_column,
};
