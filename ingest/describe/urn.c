#include "ingest/describe/urn.h"

#include "base/error.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "db/sqlite_file.h"
#include "ingest/describe/description_check.h"
#include "store/store.h"

#include <string.h>

enum { FIRST_NUMBER = 1000, OPENING_TIMEOUT_MS = 10 * 1000 };

static const char schema[] =
    "CREATE TABLE IF NOT EXISTS srugate_urns(urn text PRIMARY KEY, series text NOT NULL,"
    " number bigint NOT NULL, document text UNIQUE, client text, given bigint NOT NULL);"
    "CREATE UNIQUE INDEX IF NOT EXISTS srugate_urns_by_number ON srugate_urns(series, number);"
    "CREATE INDEX IF NOT EXISTS srugate_urns_by_client ON srugate_urns(client, given) WHERE client "
    "IS NOT NULL";

typedef struct {
    arena *arena;
    db *db;
    const char *table;    /* Where new URNs go. It is NULL until the first has been given out. */
    const char *rows;     /* All that have been given out, as a FROM clause. */
    const char *series;   /* The URN up to its number or checksum. */
    const char *md5;      /* It is NULL for a serial URN. */
    const char *document; /* The key by which the document is found again; or NULL. */
    const char *client;
    size_t daily;
    const char *urn;
} urn_request;

/* The register gets the same care as a store, and may even share its file with one. */
static db *open_register(const urn_settings *settings, db_access access, GError **error)
{
    db_address address = {
        .url = settings->register_url, .access = access, .application = &store_application};
    return db_open(&address, db_limit_in(OPENING_TIMEOUT_MS, NULL), error);
}

/* In PostgreSQL, a table is made in the first schema of the search path. For a role called srugate,
 * that changes when the database gets a store, so there may be a table in each of two schemas. */
static bool find_tables(urn_request *self, GError **error)
{
    db_query(self->db,
             db_dialect(self->db) == &sql_sqlite
                 ? "SELECT name FROM sqlite_master WHERE name = ?1"
                 : "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables"
                   " WHERE tablename = CAST(?1 AS text)"
                   " AND (schemaname = ANY (current_schemas(false)) OR schemaname = 'srugate')"
                   " ORDER BY array_position(current_schemas(false), schemaname)",
             DB_TEXT("srugate_urns"));
    g_autoptr(GString) all = g_string_new(NULL);
    while (db_next(self->db)) {
        const char *table = db_text(self->db, 0);
        self->table = all->len ? self->table : arena_strdup(self->arena, table);
        g_string_append_printf(all, "%sSELECT * FROM %s", all->len ? " UNION ALL " : "", table);
    }
    self->rows = arena_printf(self->arena, "FROM (%s) AS urns", all->str);
    return db_finish(self->db, error);
}

/* Gives the value of `column` in the row that has `key` in `key_column`; or NULL. */
static bool look_up(urn_request *self, const char *column, const char *key_column, const char *key,
                    const char **value, GError **error)
{
    db_query(
        self->db,
        arena_printf(self->arena, "SELECT %s %s WHERE %s = ?1", column, self->rows, key_column),
        DB_TEXT(key));
    *value = db_next(self->db) ? arena_strdup(self->arena, db_text(self->db, 0)) : NULL;
    return db_finish(self->db, error);
}

/* Applies the daily limit. It also erases clients' addresses once they are a day old, and no longer
 * count. */
static bool check_client(urn_request *self, GError **error)
{
    db_query(self->db,
             arena_printf(self->arena,
                          "UPDATE %s SET client = NULL WHERE client IS NOT NULL AND given <= ?1",
                          self->table),
             DB_NUMBER(timestamp_now() - SECONDS_IN_DAY));
    if (!db_finish(self->db, error))
        return false;
    const char *count;
    if (!look_up(self, "count(*)", "client", self->client, &count, error))
        return false;
    return !self->client || g_ascii_strtoull(count, NULL, 10) < self->daily ||
           error_fail_as(error, ERROR_TOO_COSTLY,
                         "this address has had %zu URNs in 24 hours (urn: daily)", self->daily);
}

static bool insert_urn(urn_request *self, GError **error)
{
    const char *last;
    if (!look_up(self, "max(number)", "series", self->series, &last, error))
        return false;
    gint64 number = last ? g_ascii_strtoll(last, NULL, 10) + 1 : FIRST_NUMBER;
    self->urn = self->md5 ? arena_printf(self->arena, "%s%s", self->series, self->md5)
                          : arena_printf(self->arena, "%s%" G_GINT64_FORMAT, self->series, number);
    db_query(
        self->db,
        arena_printf(self->arena, "INSERT INTO %s VALUES (?1, ?2, ?3, ?4, ?5, ?6)", self->table),
        DB_TEXT(self->urn), DB_TEXT(self->series), DB_NUMBER(number), DB_TEXT(self->document),
        DB_TEXT(self->client), DB_NUMBER(timestamp_now()));
    return db_finish(self->db, error);
}

static bool find_or_insert(urn_request *self, GError **error)
{
    bool is_sqlite = db_dialect(self->db) == &sql_sqlite;
    const char *lock =
        is_sqlite ? "BEGIN IMMEDIATE"
                  : "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on;"
                    " SET LOCAL lock_timeout = 10000; SET LOCAL client_min_messages = warning;"
                    " SELECT pg_advisory_xact_lock(x'55524E'::bigint)";
    if (!db_run(self->db, lock, error) || !find_tables(self, error))
        return false;
    /* A register that was copied with an SQLite store has yet to get its indexes. */
    if ((is_sqlite || !self->table) &&
        !(db_run(self->db, schema, error) && find_tables(self, error)))
        return false;
    return look_up(self, "urn", "document", self->document, &self->urn, error) &&
           (self->urn || (check_client(self, error) && insert_urn(self, error))) &&
           db_run(self->db, "COMMIT", error);
}

static const char *agency_of(const urn_settings *settings, arena *arena)
{
    return arena_printf(arena, "URN:NBN:%s-%s", settings->country, settings->prefix);
}

static bool has_serial_urn(const dc_record *dc, const char *agency)
{
    for (const dc_value *each = dc->values[DC_IDENTIFIER]; each; each = each->next)
        if (text_find(dc->arena, "^(\\d{8,})$", text_after(each->text, agency)))
            return true;
    return false;
}

bool urn_assign(const urn_settings *settings, dc_record *dc, urn_order order, GError **error)
{
    urn_form form = order.form;
    arena *arena = dc->arena;
    const char *agency = agency_of(settings, arena);
    const char *sum = description_identifier(dc, form == URN_SERIAL ? "sha256:" : "md5:");
    sum = sum                  ? arena_take(arena, g_ascii_strdown(sum, -1))
          : form == URN_SERIAL ? order.work
                               : NULL;
    if (form == URN_FROM_CHECKSUM && !text_find(arena, "^([0-9a-f]{32})\\z", sum))
        return error_fail(error, "there is no document, and so no checksum to make a URN from");
    if (form == URN_SERIAL && has_serial_urn(dc, agency))
        return true;
    g_autoptr(db) file = open_register(settings, DB_WRITE_STORE, error);
    urn_request self = {
        .arena = arena,
        .db = file,
        .series = form == URN_SERIAL ? arena_printf(arena, "%s%.4s", agency,
                                                    timestamp_write(arena, timestamp_now(), true))
                                     : arena_printf(arena, "%sa-", agency),
        .md5 = form == URN_SERIAL ? NULL : sum,
        .document = sum ? arena_printf(arena, "%s %d %.64s", agency, form, sum) : NULL,
        .client = order.client,
        .daily = settings->daily};
    if (!file || !find_or_insert(&self, error)) {
        if ((*error)->code != ERROR_TOO_COSTLY)
            g_prefix_error(error, "the register of URNs: ");
        return false;
    }
    dc_add(dc, DC_IDENTIFIER, self.urn, NULL);
    return true;
}

bool urn_find_checksum(const urn_settings *settings, const char *urn, arena *arena,
                       const char **sum, GError **error)
{
    const char *agency = settings->country ? agency_of(settings, arena) : NULL;
    const char *rest = agency ? text_after(urn, agency) : NULL;
    *sum = text_find(arena, "\\Aa-([0-9a-f]{32})\\z", rest);
    const char *path = rest ? db_sqlite_path(settings->register_url) : NULL;
    if (!rest || *sum || (path && !g_file_test(path, G_FILE_TEST_EXISTS)))
        return true;
    g_autoptr(db) file = open_register(settings, DB_READ_STORE, error);
    urn_request self = {.arena = arena, .db = file};
    const char *own = arena_printf(arena, "%s%s", agency, rest);
    const char *document = NULL;
    if (!file || !find_tables(&self, error) ||
        (self.table && !look_up(&self, "document", "urn", own, &document, error)))
        return false;
    *sum = text_find(arena, " ([0-9a-f]{64})\\z", document);
    return true;
}

bool urn_check_register(const urn_settings *settings, GError **error)
{
    const char *path = settings->country ? db_sqlite_path(settings->register_url) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(db) file = open_register(settings, DB_READ_STORE, error);
    if (file && db_sqlite_check(file, error))
        return true;
    g_prefix_error(error, "%s, the register of URNs: ", path);
    return false;
}
