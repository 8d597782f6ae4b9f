/* Copying a store of either engine into a new SQLite file. */
#include "base/error.h"
#include "db/sqlite_file.h"
#include "store/handle.h"
#include "store/maintenance.h"
#include "store/new_file.h"
#include "store/rebuild.h"
#include "store/survey.h"
#include "store/verify.h"

#define OTHER_NAME "; give another FILE, or remove that one"

typedef struct {
    gint64 last_change;
    bool is_found;
} commit_search;

static bool find_commit(void *context, store *store, GError **error)
{
    commit_search *self = context;
    db_query(store->db, "SELECT 1 FROM commits WHERE last_change = ?1",
             DB_NUMBER(self->last_change));
    self->is_found = db_next(store->db) || self->last_change == 0;
    return db_finish(store->db, error);
}

/* A store that has been restored from Monday's backup has higher numbers than Tuesday's, but lacks
 * its commits. */
static bool check_is_earlier(db_address address, const char *path, const store_survey *former,
                             GError **error)
{
    commit_search search = {former->last_change, false};
    return store_read(address, DB_NO_LIMIT, DB_NO_LIMIT, find_commit, &search, error) &&
           (search.is_found ||
            error_fail(error, "%s is a backup with later changes than the store has" OTHER_NAME,
                       path));
}

/* With the arguments swapped, the file is the live store, which has the same identity. */
static bool check_replaceable(db_address address, const char *path, const store_survey *source,
                              GError **error)
{
    file_survey file;
    store_survey former;
    g_autofree char *url = url_of_file(path);
    g_autoptr(GError) fault = NULL;
    if (!survey_file(path, &file, &fault) ||
        (file.nature == FILE_IS_STORE && !survey_store((db_address){.url = url}, &former, &fault)))
        return error_fail(error, "%s is there already, and cannot be read (%s)" OTHER_NAME, path,
                          fault->message);
    if (file.nature != FILE_IS_STORE)
        return file.nature == FILE_IS_ABSENT ||
               error_fail(error, "%s is there already, and seems to be %s; give another FILE", path,
                          file.description);
    if (!former.is_backup)
        return error_fail(error,
                          "%s is a store that has been written to, and not a backup; the order is "
                          "\"srugate backup STORE FILE\"",
                          path);
    if (former.identity != source->identity)
        return error_fail(error, "%s is a backup of another store" OTHER_NAME, path);
    return check_is_earlier(address, path, &former, error);
}

/* The file keeps its format, so that the release which wrote the store can read its backup. */
static bool save_sqlite(const char *url, const new_file *file, store_summary *summary,
                        GError **error)
{
    g_autoptr(db) copy = verify_copy_of(url, summary, error);
    return copy && db_sqlite_save(copy, db_sqlite_path(new_file_url(file)), &store_application,
                                  MARK_AS_BACKUP, error);
}

typedef struct {
    const new_file *file;
    store_summary *summary;
    store *copy;
} postgres_backup;

static bool copy_snapshot(void *context, store *store, GError **error)
{
    postgres_backup *self = context;
    return verify_all_tables(store->db, self->summary, error) &&
           (self->copy = new_file_fill(self->file, store->db, error));
}

/* The index is built after the server's transaction has ended. */
static bool save_postgres(db_address address, const new_file *file, store_summary *summary,
                          GError **error)
{
    postgres_backup self = {file, summary, NULL};
    if (!store_read(address, DB_NO_LIMIT, DB_NO_LIMIT, copy_snapshot, &self, error))
        return false;
    g_autoptr(store) copy = self.copy;
    return index_prepare(copy, NULL, true, error) && db_run(copy->db, MARK_AS_BACKUP, error) &&
           store_commit(copy, error);
}

bool store_back_up(db_address address, const char *path, store_summary *summary, GError **error)
{
    *summary = (store_summary){0};
    store_survey source;
    if (!survey_store(address, &source, error) || !check_replaceable(address, path, &source, error))
        return false;
    const char *original = db_sqlite_path(address.url);
    g_autoptr(new_file) file = new_file_begin(path, original ? original : path, error);
    if (!file)
        return false;
    if (original ? save_sqlite(address.url, file, summary, error)
                 : save_postgres(address, file, summary, error))
        return check_replaceable(address, path, &source, error) &&
               new_file_finish(file, false, error);
    verify_locate_damage(address, summary, error);
    return false;
}
