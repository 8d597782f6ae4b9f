#include "ingest/archive/warc_index.h"

#include "base/error.h"
#include "base/for_each.h"
#include "db/sqlite_file.h"

#define FORMAT 1

/* The numbers of kinds are those of warc_kind. */
static const char schema[] =
    "BEGIN IMMEDIATE;"
    "CREATE TABLE IF NOT EXISTS files(id integer PRIMARY KEY, name text NOT NULL UNIQUE,"
    " indexed_length integer NOT NULL);"
    "CREATE TABLE IF NOT EXISTS captures(id integer PRIMARY KEY, file integer, start integer,"
    " length integer, record_id text, url text, date integer, kind integer, status integer,"
    " media_type text, sha256 text, md5 text, size integer, is_truncated integer,"
    " UNIQUE (file, start));"
    "CREATE INDEX IF NOT EXISTS by_url ON captures(url, date);"
    "CREATE INDEX IF NOT EXISTS sent_by_url ON captures(url, date) WHERE kind < 2 AND status = 200;"
    "CREATE INDEX IF NOT EXISTS sent_by_sha256 ON captures(sha256) WHERE kind < 2 AND status = 200;"
    "CREATE INDEX IF NOT EXISTS by_sha256 ON captures(sha256) WHERE kind = 0;"
    "CREATE INDEX IF NOT EXISTS by_md5 ON captures(md5) WHERE kind = 0;"
    "PRAGMA user_version = " G_STRINGIFY(FORMAT) "; COMMIT";

#define OWN_COLUMNS                                                                                \
    "SELECT f.name, c.start, c.length, c.record_id, c.url, c.date, c.kind, c.status, c.sha256,"
#define FROM_CAPTURES " FROM captures c JOIN files f ON f.id = c.file"
#define SELECT_AS_WRITTEN OWN_COLUMNS " c.media_type, c.md5, c.size, c.is_truncated" FROM_CAPTURES
#define SELECT_RESOLVED                                                                            \
    OWN_COLUMNS                                                                                    \
    " CASE WHEN c.kind < 2 THEN c.media_type ELSE coalesce((SELECT media_type FROM captures"       \
    "  INDEXED BY sent_by_url WHERE url = c.url AND date <= c.date AND kind < 2 AND status = 200"  \
    "  AND sha256 = c.sha256 ORDER BY date DESC, id DESC LIMIT 1), o.media_type, '') END,"         \
    " coalesce(o.md5, ''), o.size, o.is_truncated" FROM_CAPTURES                                   \
    " LEFT JOIN captures o ON o.id = CASE WHEN c.kind = 0 THEN c.id ELSE (SELECT id FROM captures" \
    "  WHERE sha256 = c.sha256 AND kind = 0 ORDER BY id DESC LIMIT 1) END"
/* The inner limit bounds the work for a body that a site sends at every address. */
#define FIRST_AT_EACH_ADDRESS(sha256)                                                              \
    SELECT_RESOLVED " WHERE c.id IN (SELECT min(id) FROM (SELECT id, url FROM captures"            \
                    " WHERE sha256 = " sha256                                                      \
                    " AND kind < 2 AND status = 200 AND NOT is_truncated"                          \
                    " ORDER BY id LIMIT 10000) GROUP BY url ORDER BY 1 LIMIT 1000)"                \
                    " AND o.is_truncated IS NOT 1 ORDER BY c.date, c.id"

static const char *const searches[] = {
    [WARC_FIND_VERSIONS] = SELECT_RESOLVED " WHERE c.url = ?1 ORDER BY c.date, c.id",
    [WARC_FIND_LAST_SENT] =
        SELECT_AS_WRITTEN " WHERE c.id = (SELECT id FROM captures INDEXED BY sent_by_url"
                          " WHERE url = ?1 AND date <= ?2 AND kind < 2 AND status = 200"
                          " ORDER BY date DESC, id DESC LIMIT 1)",
    [WARC_FIND_ORIGINALS] =
        SELECT_AS_WRITTEN " WHERE c.sha256 = ?1 AND c.kind = 0 ORDER BY c.id DESC LIMIT 10",
    [WARC_FIND_BY_SHA256] = FIRST_AT_EACH_ADDRESS("?1"),
    [WARC_FIND_BY_MD5] =
        FIRST_AT_EACH_ADDRESS("(SELECT sha256 FROM captures WHERE md5 = ?1 AND kind = 0 LIMIT 1)"),
    [WARC_FIND_IN_FILE] =
        SELECT_AS_WRITTEN " WHERE f.name = ?1 AND c.start >= ?2 ORDER BY c.start LIMIT 1000",
};

struct warc_index {
    db *db;
    char *folder;
};

/* The messages of db/ speak of a store, and of how to mend one. */
static bool explain(const warc_index *self, bool succeeded, GError **error)
{
    if (succeeded || !error)
        return succeeded;
    g_autoptr(GError) cause = g_steal_pointer(error);
    if (cause->code == ERROR_DAMAGED || strstr(cause->message, "is not a store"))
        return error_fail_as(error, ERROR_DAMAGED,
                             "%s/" WARC_INDEX_NAME
                             " is damaged; `srugate reindex %s` makes it anew",
                             self->folder, self->folder);
    g_autoptr(GString) message = g_string_new(cause->message);
    g_string_replace(message, "the store", "the file", 0);
    return error_fail_as(error, cause->code == ERROR_GONE ? ERROR_GONE : ERROR_PLAIN,
                         "%s/" WARC_INDEX_NAME ": %s", self->folder, message->str);
}

static bool check_format(warc_index *self, db_access access, GError **error)
{
    gint64 format;
    if (!db_one_number(self->db, "PRAGMA user_version", &format, error))
        return false;
    if (format == 0 && access == DB_WRITE_STORE)
        return db_run(self->db, schema, error);
    if (format == 0)
        return error_fail_as(error, ERROR_GONE, "the file is empty");
    return format == FORMAT ||
           error_fail(error,
                      "another version of srugate made it; `srugate reindex %s` makes it anew",
                      self->folder);
}

static warc_index *open_index(const warc_folder *folder, const char *name, db_access access,
                              GError **error)
{
    g_autoptr(warc_index) self = g_new0(warc_index, 1);
    g_autofree char *path = g_canonicalize_filename(folder->path, NULL);
    g_autofree char *url = g_strdup_printf("sqlite://%s/%s", path, name);
    self->folder = g_strdup(folder->path);
    self->db = db_open(&(db_address){.url = url, .access = access}, DB_NO_LIMIT, error);
    return explain(self, self->db && check_format(self, access, error), error)
               ? g_steal_pointer(&self)
               : NULL;
}

warc_index *warc_index_open(const warc_folder *folder, GError **error)
{
    return open_index(folder, WARC_INDEX_NAME, DB_READ_STORE, error);
}

warc_index *warc_index_open_to_write(const warc_folder *folder, const char *name, GError **error)
{
    return open_index(folder, name, DB_WRITE_STORE, error);
}

/* The check takes long, and would keep writers out if it were run on the index itself. */
warc_index *warc_index_checked_copy(warc_index *index, GError **error)
{
    g_autoptr(warc_index) copy = g_new0(warc_index, 1);
    copy->folder = g_strdup(index->folder);
    copy->db = db_sqlite_copy(index->db, error);
    return explain(index, copy->db && db_sqlite_check(copy->db, error), error)
               ? g_steal_pointer(&copy)
               : NULL;
}

void warc_index_free(warc_index *index)
{
    if (index->db)
        db_close(index->db);
    g_free(index->folder);
    g_free(index);
}

static bool end_transaction(warc_index *self, bool succeeded, GError **error)
{
    if (succeeded && db_run(self->db, "COMMIT", error))
        return true;
    db_run(self->db, "ROLLBACK", NULL);
    return explain(self, false, error);
}

static bool add_rows(db *db, const char *file, const GArray *captures, gint64 indexed,
                     GError **error)
{
    db_query(db,
             "INSERT INTO files(name, indexed_length) VALUES (?1, ?2)"
             " ON CONFLICT (name) DO UPDATE SET indexed_length = ?2 RETURNING id",
             DB_TEXT(file), DB_NUMBER(indexed));
    gint64 id = db_next(db) ? db_number(db, 0) : 0;
    if (!db_finish(db, error))
        return false;
    FOR_EACH_IN (const warc_capture, each, (const warc_capture *)captures->data, captures->len) {
        db_query(db,
                 "INSERT OR IGNORE INTO captures"
                 " VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)",
                 DB_NUMBER(id), DB_NUMBER(each->offset), DB_NUMBER(each->length),
                 DB_TEXT(each->record_id), DB_TEXT(each->url), DB_NUMBER(each->date),
                 DB_NUMBER(each->kind), DB_NUMBER(each->status), DB_TEXT(each->media_type),
                 DB_TEXT(each->sha256), DB_TEXT(each->md5), DB_NUMBER(each->size),
                 DB_NUMBER(each->is_truncated));
        if (!db_finish(db, error))
            return false;
    }
    return true;
}

bool warc_index_add(warc_index *index, const char *file, const GArray *captures, gint64 indexed,
                    GError **error)
{
    bool is_added = db_run(index->db, "BEGIN IMMEDIATE", error) &&
                    add_rows(index->db, file, captures, indexed, error);
    return end_transaction(index, is_added, error);
}

static bool delete_rows(db *db, const char *file, GError **error)
{
    db_query(db, "DELETE FROM captures WHERE file = (SELECT id FROM files WHERE name = ?1)",
             DB_TEXT(file));
    if (!db_finish(db, error))
        return false;
    db_query(db, "DELETE FROM files WHERE name = ?1", DB_TEXT(file));
    return db_finish(db, error);
}

bool warc_index_forget(warc_index *index, const char *file, GError **error)
{
    return end_transaction(
        index, db_run(index->db, "BEGIN IMMEDIATE", error) && delete_rows(index->db, file, error),
        error);
}

bool warc_index_length(warc_index *index, const char *file, gint64 *indexed, GError **error)
{
    db_query(index->db, "SELECT indexed_length FROM files WHERE name = ?1", DB_TEXT(file));
    *indexed = db_next(index->db) ? db_number(index->db, 0) : WARC_NOT_INDEXED;
    return explain(index, db_finish(index->db, error), error);
}

static const char *text_in(db *db, size_t column, arena *arena)
{
    const char *text = db_text(db, column);
    return text ? arena_strdup(arena, text) : "";
}

bool warc_index_files(warc_index *index, arena *arena, GPtrArray *names, GError **error)
{
    db_start(index->db, "SELECT name FROM files ORDER BY name", NULL, 0);
    while (db_next(index->db))
        g_ptr_array_add(names, (char *)text_in(index->db, 0, arena));
    return explain(index, db_finish(index->db, error), error);
}

static warc_capture read_row(db *db, arena *arena)
{
    return (warc_capture){
        .file = text_in(db, 0, arena),
        .offset = db_number(db, 1),
        .length = db_number(db, 2),
        .record_id = text_in(db, 3, arena),
        .url = text_in(db, 4, arena),
        .date = db_number(db, 5),
        .kind = (warc_kind)db_number(db, 6),
        .status = (int)db_number(db, 7),
        .sha256 = text_in(db, 8, arena),
        .media_type = text_in(db, 9, arena),
        .md5 = text_in(db, 10, arena),
        .size = db_number(db, 11),
        .is_truncated = db_number(db, 12),
    };
}

GArray *warc_index_find(warc_index *index, warc_search search, const char *text, gint64 number,
                        arena *arena, GError **error)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(warc_capture));
    db_query(index->db, searches[search], DB_TEXT(text), DB_NUMBER(number));
    while (db_next(index->db)) {
        warc_capture capture = read_row(index->db, arena);
        g_array_append_val(found, capture);
    }
    return explain(index, db_finish(index->db, error), error) ? g_steal_pointer(&found) : NULL;
}
