#include "store/store.h"

#include "base/error.h"
#include "db/sqlite_pages.h"
#include "db/sqlite_store.h"
#include "store/query.h"

#include <errno.h>
#include <fcntl.h>

#define FULL_TEXT "columnsize = 0, tokenize = \"ascii tokenchars '" VALUE_EDGE APART_MARK "'\""

/* `about` comes first, which puts it on ABOUT_PAGE. */
static const char schema[] =
    "CREATE TABLE about(identity INTEGER NOT NULL, last_id INTEGER NOT NULL, last_change INTEGER "
    "NOT NULL);"
    "INSERT INTO about VALUES (random(), 0, 0);"
    "CREATE TABLE records(id INTEGER PRIMARY KEY, own_id TEXT, digest INTEGER NOT NULL,"
    " first_day INTEGER, last_day INTEGER, format TEXT NOT NULL, charset TEXT, data BLOB NOT NULL, "
    "origin TEXT, agency TEXT NOT NULL);"
    "CREATE INDEX records_by_own_id ON records(own_id);"
    "CREATE INDEX records_by_digest ON records(digest);"
    "CREATE INDEX records_by_date ON records(first_day, last_day);"
    "CREATE TABLE filing(id INTEGER PRIMARY KEY, title TEXT, creator TEXT, date TEXT);"
    "CREATE TABLE terms(term TEXT PRIMARY KEY, fields INTEGER NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE headings(term TEXT PRIMARY KEY, fields INTEGER NOT NULL, display TEXT NOT NULL)"
    " WITHOUT ROWID;"
    "CREATE VIRTUAL TABLE words USING fts5(%s, " FULL_TEXT ");"
    "CREATE VIRTUAL TABLE titles USING fts5(tokens, detail = none, " FULL_TEXT ");"
    /* FTS5 then writes larger segments, and merges them less often. */
    "INSERT INTO words(words, rank) VALUES ('hashsize', 16777216), ('automerge', 16), "
    "('crisismerge', 32);"
    "INSERT INTO titles(titles, rank) VALUES ('hashsize', 4194304);"
    "CREATE TABLE members(spec TEXT, change INTEGER, PRIMARY KEY (spec, change)) WITHOUT ROWID;"
    "%s"
    "PRAGMA application_id = %d;"
    "PRAGMA user_version = %d;";

static bool read_format(db *db, gint64 *format, GError **error)
{
    gint64 program, tables;
    *format = 0;
    if (!db_one_number(db, "PRAGMA application_id", &program, error))
        return false;
    if (program == STORE_APPLICATION_ID)
        return db_one_number(db, "PRAGMA user_version", format, error);
    if (!db_one_number(db, "SELECT count(*) FROM sqlite_schema", &tables, error))
        return false;
    return tables == 0 ||
           error_fail(error, "the file is some other program's database; to search a table in it, "
                             "see \"srugate probe\"");
}

/* The stamp ties the -wal to this file. The pragma changes nothing, but puts the header into the
 * -wal, so that it shows if another program copies that into the file, without checksums. */
static bool stamp(db *db, GError **error)
{
    g_autofree char *script = g_strdup_printf(
        "UPDATE about SET rowid = next_stamp(rowid, identity, last_id, last_change);"
        "PRAGMA application_id = %d",
        STORE_APPLICATION_ID);
    return db_run(db, script, error);
}

/* A write-ahead log lets searches go on during a load. A new store has none to serve. */
static bool lock(db *db, GError **error)
{
    static const char for_new[] =
        "PRAGMA page_size = " G_STRINGIFY(STORE_PAGE) "; PRAGMA auto_vacuum = INCREMENTAL";
    gint64 format;
    return read_format(db, &format, error) && (format != 0 || db_run(db, for_new, error)) &&
           (format != STORE_FORMAT || db_sqlite_use_wal(db, error)) &&
           db_run(db, "PRAGMA cache_size = -32768; BEGIN IMMEDIATE", error) &&
           (format != STORE_FORMAT || stamp(db, error));
}

static bool create(db *db, GError **error)
{
    g_autofree char *columns = store_word_columns("");
    g_autofree char *publishing = store_publishing_schema("INTEGER", "TEXT");
    g_autofree char *sql =
        g_strdup_printf(schema, columns, publishing, STORE_APPLICATION_ID, STORE_FORMAT);
    return db_run(db, sql, error);
}

static void tidy(db *db, bool has_doubled)
{
    /* A word is then looked up in one segment, which saves a search a fifth of its time. */
    if (has_doubled && lock(db, NULL))
        db_run(db,
               "INSERT INTO words(words) VALUES ('optimize');"
               "INSERT INTO titles(titles) VALUES ('optimize'); PRAGMA incremental_vacuum; COMMIT",
               NULL);
}

/* The lock is in a file of its own: closing any descriptor of the store would undo SQLite's locks.
 */
static bool claim(db *db, const char *url, guint32 number, int *file, GError **error)
{
    (void)db;
    g_autofree char *path = g_strconcat(db_sqlite_path(url), "-harvest", NULL);
    *file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (*file < 0)
        return error_fail(error, "cannot open %s: %s", path, g_strerror(errno));
    return fcntl(*file, F_OFD_SETLK,
                 &(struct flock){.l_type = F_WRLCK, .l_start = number, .l_len = 1}) == 0 ||
           store_refuse_claim(error);
}

const store_engine store_in_sqlite = {
    .read_format = read_format,
    .lock = lock,
    .create = create,
    .tidy = tidy,
    .checkpoint = db_sqlite_checkpoint,
    .claim = claim,
    .longest_term = G_MAXSIZE,
    .packed_ids = "packed(id)",
    .titles = {"titles MATCH %s", " AND ", " OR ", "*"},
};
