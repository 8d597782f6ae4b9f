/* Looking through a whole store for damage, and making a checked backup. */
#include "base/error.h"
#include "db/sqlite_file.h"
#include "store/engine.h"
#include "store/handle.h"
#include "store/record_rows.h"
#include "store/titles.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each of these tables has one row for each record, whose number the expression gives. */
static const struct {
    const char *table;
    const char *record;
} record_tables[] = {
    {"filing", "id"},
    {"words", "rowid"},
    {"titles", "rowid / 256"},
    {"items", "record"},
};
G_STATIC_ASSERT(ROWIDS_PER_RECORD == 256);

/* Each of these statements gives 0 in a sound store. */
static const struct {
    const char *sql;
    const char *finding;
} invariants[] = {
    {"SELECT abs(count(*) - 1) FROM about", "\"about\" should have one row"},
    {"SELECT count(*) FROM about WHERE last_id < (SELECT max(id) FROM records)"
     " OR last_change < (SELECT max(change) FROM items)",
     "the counters in \"about\" are behind"},
    {"SELECT count(*) FROM about"
     " WHERE last_change <> (SELECT coalesce(max(last_change), 0) FROM commits)",
     "\"commits\" lacks the last change"},
    {"SELECT count(*) FROM (SELECT change FROM members EXCEPT SELECT change FROM items) AS stray",
     "\"members\" has rows for no item"},
    {"SELECT count(*) FROM (SELECT change FROM items EXCEPT SELECT change FROM members) AS stray",
     "\"members\" lacks items"},
    {"SELECT count(*) FROM (SELECT harvest FROM items WHERE harvest IS NOT NULL"
     " EXCEPT SELECT id FROM harvests) AS stray",
     "\"harvests\" lacks an origin that records came from"},
};

static bool count_difference(db *db, const char *these, const char *but_not, gint64 *count,
                             GError **error)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT count(id) FROM (%s EXCEPT %s) AS difference", these, but_not);
    return db_one_number(db, sql, count, error);
}

static bool check_record_tables(db *db, GError **error)
{
    static const char records[] = "SELECT id FROM records";
    for (size_t i = 0; i < G_N_ELEMENTS(record_tables); i++) {
        g_autofree char *rows = g_strdup_printf("SELECT %s AS id FROM %s", record_tables[i].record,
                                                record_tables[i].table);
        gint64 missing, stray;
        if (!count_difference(db, records, rows, &missing, error) ||
            !count_difference(db, rows, records, &stray, error))
            return false;
        if (missing || stray)
            return db_damaged(
                db, error, "\"%s\" and \"records\" disagree on %" G_GINT64_FORMAT " of the records",
                record_tables[i].table, missing + stray);
    }
    return true;
}

static bool check_invariants(db *db, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(invariants); i++) {
        gint64 faults;
        if (!db_one_number(db, invariants[i].sql, &faults, error))
            return false;
        if (faults)
            return db_damaged(db, error, "%s", invariants[i].finding);
    }
    return true;
}

static bool check_digests(db *db, gint64 *count, GError **error)
{
    db_start(db, "SELECT " ORIGINAL_COLUMNS ", id FROM records", NULL, 0);
    for (*count = 0; db_next(db); ++*count)
        if (!original_is_intact(db))
            db_note_damage(
                db, "the bytes of record %" G_GINT64_FORMAT " are not those that were stored",
                db_number(db, ORIGINAL_COLUMN_COUNT));
    return db_finish(db, error);
}

static bool check_tables(db *db, store_summary *summary, GError **error)
{
    return check_digests(db, &summary->records, error) && check_record_tables(db, error) &&
           check_invariants(db, error);
}

/* FTS5 counts its own check as a write, so it could not run in a reader's transaction. */
static bool check_copy(db *copy, store_summary *summary, GError **error)
{
    return db_sqlite_check(copy, error) &&
           db_run(copy,
                  "INSERT INTO words(words) VALUES ('integrity-check');"
                  "INSERT INTO titles(titles) VALUES ('integrity-check')",
                  error) &&
           check_tables(copy, summary, error);
}

typedef struct {
    store_summary *summary;
    db *copy;
} verification;

static bool check_or_copy(void *context, store *store, GError **error)
{
    db *db = store->db;
    verification *self = context;
    if (store_engine_of(db) != &store_in_sqlite)
        return check_tables(db, self->summary, error);
    self->summary->lacks_checksums = !db_sqlite_has_checksums(db);
    self->copy = db_sqlite_copy(db, error);
    return self->copy;
}

bool store_verify(db_address address, db_limit to_connect, store_summary *summary, GError **error)
{
    *summary = (store_summary){0};
    verification self = {summary, NULL};
    if (!store_read(address, to_connect, DB_NO_LIMIT, check_or_copy, &self, error))
        return false;
    g_autoptr(db) copy = self.copy;
    return !copy || check_copy(copy, summary, error);
}

/* Creates an empty file with the owner, group and permissions of `model`, as far as that is
 * allowed. */
static bool create_like(const char *path, const char *model, GError **error)
{
    struct stat like;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return error_fail(error, "cannot create %s: %s", path, g_strerror(errno));
    /* Only root may give a file away. If even the group cannot be set, the group gets no access. */
    if (stat(model, &like) == 0) {
        bool has_group = fchown(file, like.st_uid, like.st_gid) == 0 ||
                         fchown(file, (uid_t)-1, like.st_gid) == 0;
        fchmod(file, (like.st_mode & (has_group ? 0666 : 0606)) | 0600);
    }
    close(file);
    return true;
}

/* The backup's pages are laid out anew, so no write-ahead log of the store may ever be applied to
 * it. A new stamp sees to that: see sqlite_stamp.h. */
static bool save_checked(const char *url, const char *path, store_summary *summary, GError **error)
{
    verification self = {summary, NULL};
    if (!store_read((db_address){.url = url}, DB_NO_LIMIT, DB_NO_LIMIT, check_or_copy, &self,
                    error))
        return false;
    g_autoptr(db) copy = self.copy;
    return check_copy(copy, summary, error) &&
           db_sqlite_save(copy, path, &store_application,
                          "UPDATE about SET rowid = random() & 0x7fffffffffffffff", error);
}

bool store_back_up(const char *url, const char *path, store_summary *summary, GError **error)
{
    *summary = (store_summary){0};
    if (!create_like(path, db_sqlite_path(url), error))
        return false;
    bool is_saved = save_checked(url, path, summary, error);
    if (!is_saved)
        unlink(path);
    return is_saved;
}
