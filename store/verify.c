#include "store/verify.h"

#include "base/error.h"
#include "db/sqlite_store.h"
#include "store/store.h"
#include "store/titles.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each of these has one row for each record. */
static const struct {
    const char *table;
    const char *record;
} companions[] = {
    {"filing", "id"},
    {"words", "rowid"},
    {"titles", "rowid / 256"},
    {"items", "record"},
};
G_STATIC_ASSERT(TITLE_LENGTHS == 256);

/* Each of these gives 0 in a sound store. */
static const struct {
    const char *sql;
    const char *finding;
} rules[] = {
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
     "\"harvests\" lacks a place that records came from"},
};

static bool count_difference(db *db, const char *these, const char *but_not, gint64 *count,
                             GError **error)
{
    g_autofree char *sql =
        g_strdup_printf("SELECT count(id) FROM (%s EXCEPT %s) AS difference", these, but_not);
    return db_one_number(db, sql, count, error);
}

static bool check_companions(db *db, GError **error)
{
    static const char records[] = "SELECT id FROM records";
    for (size_t i = 0; i < G_N_ELEMENTS(companions); i++) {
        g_autofree char *rows =
            g_strdup_printf("SELECT %s AS id FROM %s", companions[i].record, companions[i].table);
        gint64 missing, stray;
        if (!count_difference(db, records, rows, &missing, error) ||
            !count_difference(db, rows, records, &stray, error))
            return false;
        if (missing || stray)
            return db_damaged(
                db, error, "\"%s\" and \"records\" disagree on %" G_GINT64_FORMAT " of the records",
                companions[i].table, missing + stray);
    }
    return true;
}

static bool check_rules(db *db, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        gint64 faults;
        if (!db_one_number(db, rules[i].sql, &faults, error))
            return false;
        if (faults)
            return db_damaged(db, error, "%s", rules[i].finding);
    }
    return true;
}

static bool check_digests(db *db, gint64 *count, GError **error)
{
    db_start(db, "SELECT " STORE_ORIGINAL ", id FROM records", NULL, 0);
    for (*count = 0; db_next(db); ++*count)
        if (!store_original_is_intact(db))
            db_note_damage(
                db, "the bytes of record %" G_GINT64_FORMAT " are not those that were stored",
                db_number(db, STORE_ORIGINAL_COLUMNS));
    return db_finish(db, error);
}

static bool check_tables(db *db, store_summary *summary, GError **error)
{
    return check_digests(db, &summary->records, error) && check_companions(db, error) &&
           check_rules(db, error);
}

/* FTS5 counts its check as a write, which is another reason for the copy. */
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

static bool check_or_copy(void *context, db *db, GError **error)
{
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
    if (!store_read(address, to_connect, check_or_copy, &self, error))
        return false;
    g_autoptr(db) copy = self.copy;
    return !copy || check_copy(copy, summary, error);
}

static bool create_like(const char *path, const char *model, GError **error)
{
    struct stat like;
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return error_fail(error, "cannot create %s: %s", path, g_strerror(errno));
    /* Only root may give a file away, and the model's group may be another than the user's. */
    if (stat(model, &like) == 0) {
        bool has_group = fchown(file, like.st_uid, like.st_gid) == 0 ||
                         fchown(file, (uid_t)-1, like.st_gid) == 0;
        fchmod(file, (like.st_mode & (has_group ? 0666 : 0606)) | 0600);
    }
    close(file);
    return true;
}

/* The pages are laid out anew, so the stamp changes: no -wal of the store may fit the new file. */
static bool save_checked(const char *url, const char *path, store_summary *summary, GError **error)
{
    verification self = {summary, NULL};
    if (!store_read((db_address){.url = url}, (db_limit){0}, check_or_copy, &self, error))
        return false;
    g_autoptr(db) copy = self.copy;
    return check_copy(copy, summary, error) &&
           db_sqlite_save(copy, path, "UPDATE about SET rowid = random() & 0x7fffffffffffffff",
                          error);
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
