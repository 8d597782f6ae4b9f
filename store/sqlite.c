/* A store in an SQLite file. */
#include "base/error.h"
#include "db/sqlite_file.h"
#include "store/engine.h"
#include "store/loading.h"
#include "store/schema.h"
#include "store/sqlite_stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_format(db *db, gint64 *format, GError **error)
{
    gint64 application, tables;
    *format = 0;
    if (!db_one_number(db, "PRAGMA application_id", &application, error))
        return false;
    if (application == STORE_APPLICATION_ID)
        return db_one_number(db, "PRAGMA user_version", format, error);
    if (!db_one_number(db, "SELECT count(*) FROM sqlite_schema", &tables, error))
        return false;
    return tables == 0 ||
           error_fail(error, "the file is some other program's database; to search a table in it, "
                             "see \"srugate probe\"");
}

static bool write_format(db *db, gint64 format, GError **error)
{
    g_autofree char *sql = g_strdup_printf("PRAGMA user_version = %" G_GINT64_FORMAT, format);
    return db_run(db, sql, error);
}

/* A write-ahead log lets searches go on during a load. A new store has no searches to serve, and
 * one of an unknown format must not be changed, so neither gets a log or a stamp. */
static bool begin_writing(db *db, GError **error)
{
    static const char for_new_file[] =
        "PRAGMA page_size = " G_STRINGIFY(STORE_PAGE_SIZE) "; PRAGMA auto_vacuum = INCREMENTAL";
    gint64 format;
    if (!read_format(db, &format, error) || (format == 0 && !db_run(db, for_new_file, error)))
        return false;
    bool uses_wal = schema_knows_format(format);
    return (!uses_wal || db_sqlite_use_wal(db, error)) &&
           db_run(db, "PRAGMA cache_size = -32768; BEGIN IMMEDIATE", error) &&
           (!uses_wal || stamp_transaction(db, error));
}

/* An index that has been rebuilt may have left many pages free. */
static void optimize(db *db, bool has_doubled)
{
    if (has_doubled && begin_writing(db, NULL))
        db_run(db, "PRAGMA incremental_vacuum; COMMIT", NULL);
}

/* The lock is in a file of its own, because closing any descriptor of the store's file would
 * release SQLite's locks on it. */
static bool try_lock(db *db, const char *url, guint32 number, int *file, bool *is_taken,
                     GError **error)
{
    (void)db;
    g_autofree char *path = g_strconcat(db_sqlite_path(url), "-harvest", NULL);
    *file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (*file < 0)
        return error_fail(error, "cannot open %s: %s", path, g_strerror(errno));
    *is_taken = fcntl(*file, F_OFD_SETLK,
                      &(struct flock){.l_type = F_WRLCK, .l_start = number, .l_len = 1}) == 0;
    return true;
}

/* A file without tables has at most one page. */
void store_remove_if_blank(const char *url)
{
    const char *path = db_sqlite_path(url);
    struct stat file;
    if (path && stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size <= STORE_PAGE_SIZE)
        unlink(path);
}

const store_engine store_in_sqlite = {
    .read_format = read_format,
    .write_format = write_format,
    .begin_writing = begin_writing,
    .optimize = optimize,
    .checkpoint = db_sqlite_checkpoint,
    .try_lock = try_lock,
    .take_pieces =
        "DELETE FROM postings WHERE rowid IN (SELECT (SELECT rowid FROM postings"
        " WHERE term = pair.value ->> 0 AND first <= pair.value ->> 1 ORDER BY first DESC LIMIT 1)"
        " FROM json_each(?1) AS pair) RETURNING term, list",
    .longest_term = G_MAXSIZE,
    .stamp = "rowid",
    .packed_ids = "packed(id)",
};
