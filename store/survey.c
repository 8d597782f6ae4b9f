#include "store/survey.h"

#include "base/error.h"
#include "records/files/file_type.h"
#include "store/engine.h"
#include "store/handle.h"
#include "store/schema.h"

#include <errno.h>
#include <sys/stat.h>

/* The offsets of PRAGMA user_version and PRAGMA application_id in an SQLite file. */
enum { FORMAT_AT = 60, APPLICATION_AT = 68 };

/* These come before the general types of file_type.h. */
static const struct {
    const char *expression;
    const char *description;
} own_types[] = {
    {"^SQLite format", "some other program's SQLite database"},
    {"^\\d{5}.{7}\\d{5}.*\\x1E", "a file of MARC records, for \"srugate load\""},
    {"^--\\s+-- PostgreSQL database dump", "a PostgreSQL dump, for psql"},
    {"^(?:\\xEF\\xBB\\xBF)?\\s*<(?!.{0,999}(?i:<html))", "XML, perhaps for \"srugate load\""},
};

/* Without its own two slashes, the address would lose any that the path begins with. */
char *url_of_file(const char *path)
{
    return g_strconcat("sqlite://", path, NULL);
}

static gint32 number_at(input_file *file, size_t offset)
{
    gint32 number = 0;
    input_file_copy(file, offset, (char *)&number, sizeof number);
    return GINT32_FROM_BE(number);
}

static file_survey survey_other(input_file *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(own_types); i++)
        if (input_file_start_matches(file, own_types[i].expression))
            return (file_survey){FILE_IS_OTHER, own_types[i].description};
    const file_type *type = file_type_of_bytes(file);
    if (!type && input_file_start_matches(file, "\\x00\\x00"))
        return (file_survey){FILE_IS_BINARY, "binary data, or a store whose beginning is damaged"};
    type = type ? type : file_type_of_text(file);
    return (file_survey){FILE_IS_OTHER, type ? type->name : "plain text"};
}

bool survey_file(const char *path, file_survey *found, GError **error)
{
    struct stat status;
    *found = (file_survey){FILE_IS_ABSENT, "an empty file"};
    if (stat(path, &status) != 0)
        return errno == ENOENT || error_fail(error, "%s", g_strerror(errno));
    if (!S_ISREG(status.st_mode))
        *found = (file_survey){FILE_IS_OTHER,
                               S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device"};
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    g_autoptr(input_file) file = input_file_open(path, error);
    if (!file)
        return false;
    bool is_store = number_at(file, APPLICATION_AT) == STORE_APPLICATION_ID;
    *found = is_store ? (file_survey){FILE_IS_STORE, "a store"} : survey_other(file);
    if (is_store && !input_file_has(file, 0, "SQLite format 3"))
        found->nature = FILE_IS_BINARY;
    return !is_store || schema_require_known(MAX(number_at(file, FORMAT_AT), 1), error);
}

static bool read_survey(void *found, store *store, GError **error)
{
    store_survey *self = found;
    db *db = store->db;
    db_start(db,
             store_engine_of(db) == &store_in_sqlite
                 ? "SELECT identity, last_id, last_change, rowid >> 62 FROM about"
                 : "SELECT identity, last_id, last_change, 0 FROM about",
             NULL, 0);
    if (db_next(db))
        *self = (store_survey){db_number(db, 0), db_number(db, 1), db_number(db, 2),
                               .is_backup = db_number(db, 3) == 1};
    if (!db_finish(db, error))
        return false;
    db_start(db, "SELECT 1 FROM records LIMIT 1", NULL, 0);
    self->is_empty = !db_next(db);
    self->is_empty &= db_finish(db, NULL);
    return true;
}

bool survey_store(db_address address, store_survey *found, GError **error)
{
    *found = (store_survey){0};
    return store_read(address, DB_NO_LIMIT, DB_NO_LIMIT, read_survey, found, error);
}
