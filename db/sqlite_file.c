#include "db/sqlite_file.h"

#include "base/error.h"
#include "db/sqlite_connection.h"
#include "db/sqlite_rows.h"

#include <string.h>

/* A writer that waits for readers to leave keeps new ones out, so it waits only briefly, and pauses
 * before it tries again. */
enum {
    BRIEF_WAIT_MS = 100,
    PAUSE_MS = 200,
    CHECKPOINT_PAUSE_MS = 10,
    READER_TIMEOUT_MS = 20 * 1000
};
enum { BYTES_READ_IN_MS = 20 * 1000, PAGES_AT_ONCE = 64 };

/* srugate's longest reads copy the whole store, perhaps from a slow disk. */
static milliseconds timeout_for_readers(const sqlite_connection *self)
{
    return READER_TIMEOUT_MS + (gint64)self->guard->seen.stx_size / BYTES_READ_IN_MS;
}

static bool pause_until(sqlite_connection *self, milliseconds pause, milliseconds deadline)
{
    g_usleep(pause * G_TIME_SPAN_MILLISECOND);
    return db_now() < deadline && !db_limit_reached(&self->db);
}

bool db_sqlite_use_wal(db *db, GError **error)
{
    sqlite_connection *self = (sqlite_connection *)db;
    milliseconds start = db_now();
    /* A reader may turn it off again, until this connection has read through it. */
    while (self->guard && !self->guard->has_wal && !db->failure) {
        int result = sqlite_try(
            self, "PRAGMA journal_mode = WAL; SELECT 1 FROM sqlite_schema LIMIT 1", BRIEF_WAIT_MS);
        bool has_writer = guard_has_writer(self->guard);
        milliseconds timeout = has_writer ? LOCK_TIMEOUT_MS : timeout_for_readers(self);
        if (result != SQLITE_OK && result != SQLITE_BUSY)
            sqlite_fail(self);
        else if (!self->guard->has_wal && !pause_until(self, PAUSE_MS, start + timeout))
            db_fail(db, ERROR_PLAIN, "another program is %s the store",
                    has_writer ? "writing to" : "keeping a transaction open on");
    }
    return db_check_and_clear(db, error);
}

static void copy_wal(sqlite_connection *self)
{
    milliseconds deadline = db_now() + timeout_for_readers(self);
    while (!self->db.failure) {
        int logged, copied;
        int result = sqlite3_wal_checkpoint_v2(self->handle, "main", SQLITE_CHECKPOINT_PASSIVE,
                                               &logged, &copied);
        if (result == SQLITE_OK && copied == logged)
            return;
        if (result != SQLITE_OK && result != SQLITE_BUSY)
            sqlite_fail(self);
        else if (!pause_until(self, CHECKPOINT_PAUSE_MS, deadline))
            db_fail(&self->db, ERROR_PLAIN, "another program is keeping a transaction open on it");
    }
}

bool db_sqlite_checkpoint(db *db, GError **error)
{
    sqlite_connection *self = (sqlite_connection *)db;
    if (!self->guard)
        return true;
    if (!sqlite3_get_autocommit(self->handle))
        sqlite_try(self, "ROLLBACK", 0);
    copy_wal(self);
    /* This only gives back the log's space. */
    if (!db->failure)
        sqlite_try(self, "PRAGMA wal_checkpoint(TRUNCATE)", BRIEF_WAIT_MS);
    if (guard_is_replaced(self->guard))
        sqlite_fail(self);
    else
        g_prefix_error(&db->failure,
                       "the changes are saved in %s-wal, but are not in the store's own file; keep "
                       "the two together, and run the command again when this is mended: ",
                       self->name);
    return db_check_and_clear(db, error);
}

static db *open_scratch(GError **error)
{
    return db_open(&(db_address){.url = "sqlite:", .access = DB_SCRATCH}, DB_NO_LIMIT, error);
}

static bool copy_pages(db *from, db *to, GError **error)
{
    sqlite_connection *self = (sqlite_connection *)from;
    sqlite_connection *target = (sqlite_connection *)to;
    sqlite_store_rows(self);
    sqlite3_backup *backup = sqlite3_backup_init(target->handle, "main", self->handle, "main");
    int result = backup ? SQLITE_OK : SQLITE_ERROR;
    while (result == SQLITE_OK && !sqlite_must_stop(self))
        result = sqlite3_backup_step(backup, PAGES_AT_ONCE);
    sqlite3_backup_finish(backup);
    bool is_faulty = self->guard && (self->guard->damaged_page || guard_is_replaced(self->guard));
    if (result == SQLITE_OK || is_faulty)
        sqlite_fail(self);
    else if (result != SQLITE_DONE)
        sqlite_fail(target);
    return db_check_and_clear(from, error) && db_check_and_clear(to, error);
}

db *db_sqlite_copy(db *db, GError **error)
{
    g_autoptr(db) copy = open_scratch(error);
    return copy && copy_pages(db, copy, error) ? g_steal_pointer(&copy) : NULL;
}

/* VACUUM makes room for a checksum in each page, which an empty file gets as it is written. */
bool db_sqlite_save(db *copy, const char *path, const struct sqlite_application *application,
                    const char *script, GError **error)
{
    sqlite3_file_control(((sqlite_connection *)copy)->handle, "main", SQLITE_FCNTL_RESERVE_BYTES,
                         &(int){PAGE_CHECKSUM_SIZE});
    if (!db_run(copy, "VACUUM", error) || !db_run(copy, script, error))
        return false;
    g_autofree char *url = g_strconcat("sqlite://", path, NULL);
    g_autoptr(db) file =
        db_open(&(db_address){.url = url, .access = DB_WRITE_STORE, .application = application},
                DB_NO_LIMIT, error);
    return file && copy_pages(copy, file, error);
}

static bool copy_definition(db *from, db *to, const char *table, GError **error)
{
    db_query(from, "SELECT sql FROM sqlite_schema WHERE name = ?1", DB_TEXT(table));
    g_autofree char *definition = g_strdup(db_next(from) ? db_text(from, 0) : "");
    return db_finish(from, error) && db_run(to, definition, error);
}

static char *write_insert(const char *table, size_t columns)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "INSERT INTO %s VALUES (?", table);
    for (size_t i = 1; i < columns; i++)
        g_string_append(sql, ", ?");
    return g_string_free(g_string_append_c(sql, ')'), false);
}

static bool copy_row(db *from, db *to, const char *insert, GError **error)
{
    sqlite3_stmt *row = ((sqlite_connection *)from)->statement;
    db_start(to, insert, NULL, 0);
    for (int i = 0; i < sqlite3_column_count(row); i++)
        sqlite3_bind_value(((sqlite_connection *)to)->statement, i + 1,
                           sqlite3_column_value(row, i));
    return db_finish(to, error);
}

static bool copy_rows(db *from, db *to, const char *table, GError **error)
{
    g_autofree char *select = g_strconcat("SELECT * FROM ", table, NULL);
    db_start(from, select, NULL, 0);
    g_autofree char *insert = write_insert(table, db_column_count(from));
    bool is_written = true;
    while (is_written && db_next(from))
        is_written = copy_row(from, to, insert, error);
    return db_finish(from, is_written ? error : NULL) && is_written;
}

db *db_sqlite_copy_table(db *db, const char *table, GError **error)
{
    g_autoptr(db) copy = open_scratch(error);
    return copy && db_run(copy, "BEGIN", error) && copy_definition(db, copy, table, error) &&
                   copy_rows(db, copy, table, error) && db_run(copy, "COMMIT", error)
               ? g_steal_pointer(&copy)
               : NULL;
}

bool db_sqlite_check(db *db, GError **error)
{
    db_start(db, "PRAGMA integrity_check(1)", NULL, 0);
    if (db_next(db) && !g_str_equal(db_text(db, 0), "ok")) {
        const char *last_line = strrchr(db_text(db, 0), '\n');
        db_note_damage(db, "%s", last_line ? last_line + 1 : db_text(db, 0));
    }
    return db_finish(db, error);
}

bool db_sqlite_has_checksums(db *db)
{
    const sqlite_connection *self = (sqlite_connection *)db;
    return self->guard && guard_has_checksums(self->guard);
}

bool db_sqlite_is_replaced(db *db)
{
    sqlite_connection *self = (sqlite_connection *)db;
    return self->guard && guard_is_replaced(self->guard);
}
