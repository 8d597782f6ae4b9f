/* The driver for PostgreSQL, through libpq. It never waits inside libpq, so that it can give up at
 * any time. The connection is then closed, and the server drops the query when it notices that, or
 * at its deadline. */
#include "db/driver.h"

#include "base/error.h"
#include "base/text/text.h"
#include "cql/sql/pattern.h"
#include "db/postgres_rows.h"

#include <libpq-fe.h>
#include <poll.h>
#include <string.h>

enum { CANCEL_CHECK_MS = 50 };

/* This many bytes of rows fit into a socket's buffer, so that the server can store them while the
 * caller makes more. */
enum { COPIED_AT_ONCE = 128 * 1024 };

/* These are the OIDs of built-in types, from pg_type. */
enum { BYTEA = 17, INT8 = 20, INT2 = 21, INT4 = 23, TEXT = 25, BPCHAR = 1042, VARCHAR = 1043 };
enum { DATE = 1082, TIMESTAMP = 1114, TIMESTAMPTZ = 1184, TEXT_ARRAY = 1009, VARCHAR_ARRAY = 1015 };
enum { INT2_ARRAY = 1005, INT4_ARRAY = 1007, BPCHAR_ARRAY = 1014, INT8_ARRAY = 1016 };

typedef struct {
    db db;
    PGconn *handle;
    PGresult *result;     /* The latest, which has at most one row. */
    bool is_busy;         /* More results are to come. */
    arena *row;           /* It holds the current row's decoded bytes. */
    GHashTable *prepared; /* The names of a writer's statements, by their text. */
    GHashTable *waiting;  /* The waiting_rows for each target of db_insert(). */
} postgres_connection;

static bool wait_for(postgres_connection *self, short events)
{
    while (!db_limit_reached(&self->db))
        if (poll(&(struct pollfd){PQsocket(self->handle), events, 0}, 1, CANCEL_CHECK_MS) > 0)
            return true;
    db_fail(&self->db, ERROR_UNREACHABLE, "it did not answer in time");
    return false;
}

static bool fail_unreachable(postgres_connection *self)
{
    db_fail(&self->db, ERROR_UNREACHABLE, "%s", PQerrorMessage(self->handle));
    return false;
}

/* SQLSTATE class 08 is a connection exception, and 57P a server that is shutting down or starting.
 * 2201B is a regular expression that is refused, and 55P03 a lock that was not had in time.
 * 42501 is a missing privilege. */
static void note_failure(postgres_connection *self)
{
    const char *state = PQresultErrorField(self->result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(self->result, PG_DIAG_MESSAGE_PRIMARY);
    if (!state || text_after(state, "08") || text_after(state, "57P"))
        db_fail(&self->db, ERROR_UNREACHABLE, "%s",
                message ? message : PQerrorMessage(self->handle));
    else if (g_str_equal(state, "2201B"))
        db_fail(&self->db, ERROR_TOO_COSTLY, TOO_COSTLY_TO_MATCH);
    else if (g_str_equal(state, "55P03") && self->db.access == DB_WRITE_STORE)
        db_fail(&self->db, ERROR_PLAIN, "another program is writing to the store");
    else if (g_str_equal(state, "42501") && self->db.access == DB_WRITE_STORE)
        db_fail(&self->db, ERROR_PLAIN,
                "%s; run this as a user who may write to the store, and owns its tables", message);
    else
        db_fail(&self->db, ERROR_PLAIN, "%s", message);
}

static bool flush_output(postgres_connection *self)
{
    for (int unsent; (unsent = PQflush(self->handle)) != 0;)
        if (unsent < 0 || !wait_for(self, POLLIN | POLLOUT) || !PQconsumeInput(self->handle))
            return fail_unreachable(self);
    return true;
}

static bool await_result(postgres_connection *self)
{
    if (!flush_output(self))
        return false;
    while (PQisBusy(self->handle))
        if (!wait_for(self, POLLIN) || !PQconsumeInput(self->handle))
            return fail_unreachable(self);
    return true;
}

static bool next(db *db)
{
    postgres_connection *self = (postgres_connection *)db;
    g_clear_pointer(&self->row, arena_free);
    PGresult *result = self->is_busy && await_result(self) ? PQgetResult(self->handle) : NULL;
    self->is_busy = result;
    if (!result)
        return false;
    PQclear(self->result);
    self->result = result;
    if (PQresultStatus(result) == PGRES_FATAL_ERROR)
        note_failure(self);
    return PQresultStatus(result) == PGRES_SINGLE_TUPLE;
}

static void finish(db *db)
{
    while (((postgres_connection *)db)->is_busy && !db->is_broken)
        next(db);
}

static void note_sent(postgres_connection *self, bool was_sent)
{
    self->is_busy = was_sent || fail_unreachable(self);
}

/* ---- Copying rows ---- */

/* The server may still be storing the rows when this returns. */
static void send_rows(postgres_connection *self, const char *target, waiting_rows *rows)
{
    g_autofree char *sql = g_strdup_printf("COPY %s FROM STDIN (FORMAT binary)", target);
    finish(&self->db);
    if (!self->db.failure) {
        note_sent(self, PQsendQuery(self->handle, sql));
        next(&self->db);
    }
    if (!self->db.failure) {
        waiting_rows_end(rows);
        note_sent(self,
                  PQputCopyData(self->handle, (char *)rows->data->data, (int)rows->data->len) > 0 &&
                      PQputCopyEnd(self->handle, NULL) > 0 && flush_output(self));
    }
    waiting_rows_empty(rows);
}

/* Readies the connection for a statement, by storing the waiting rows that it may depend on. Those
 * have one of the keys, and are of a table that `sql` names, or of any if that is NULL. */
static void store_rows(db *db, const char *sql, db_keys keys)
{
    postgres_connection *self = (postgres_connection *)db;
    GHashTableIter all;
    g_hash_table_iter_init(&all, self->waiting);
    for (void *target, *rows; g_hash_table_iter_next(&all, &target, &rows);)
        if ((!sql || memmem(sql, strlen(sql), target, strcspn(target, "("))) &&
            waiting_rows_have(rows, keys))
            send_rows(self, target, rows);
    finish(db);
}

static void run(db *db, const char *script)
{
    postgres_connection *self = (postgres_connection *)db;
    store_rows(db, NULL, DB_ALL_KEYS);
    if (!db->failure)
        note_sent(self, PQsendQuery(self->handle, script));
    finish(db);
}

/* Asks the server for the types of the target's columns. */
static waiting_rows *add_target(postgres_connection *self, const char *target, size_t columns)
{
    g_auto(GStrv) parts = g_strsplit_set(target, "()", -1);
    g_autofree char *sql = g_strdup_printf("SELECT %s FROM %s LIMIT 0", parts[1], parts[0]);
    run(&self->db, sql);
    if (self->db.failure)
        return NULL;
    waiting_rows *rows = waiting_rows_new(columns);
    for (size_t i = 0; i < columns; i++)
        rows->widths[i] = PQfsize(self->result, (int)i);
    g_hash_table_insert(self->waiting, g_strdup(target), rows);
    return rows;
}

static void insert(db *db, const char *target, const db_value *values, size_t count)
{
    postgres_connection *self = (postgres_connection *)db;
    waiting_rows *rows = g_hash_table_lookup(self->waiting, target);
    rows = rows ? rows : add_target(self, target, count);
    if (!rows)
        return;
    waiting_rows_add(rows, values);
    if (rows->data->len >= COPIED_AT_ONCE)
        send_rows(self, target, rows);
}

/* ---- Statements ---- */

static const char *prepare(postgres_connection *self, const char *sql)
{
    char *name = g_hash_table_lookup(self->prepared, sql);
    if (name)
        return name;
    name = g_strdup_printf("s%u", g_hash_table_size(self->prepared));
    g_hash_table_insert(self->prepared, g_strdup(sql), name);
    note_sent(self, PQsendPrepare(self->handle, name, sql, 0, NULL));
    finish(&self->db);
    return name;
}

static void start(db *db, const char *sql, const db_value *values, size_t count)
{
    (void)count;
    postgres_connection *self = (postgres_connection *)db;
    if (db->failure)
        return;
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    const char *text = arena_take(scratch, db_rewrite_placeholders(sql, true, values, order));
    int used = (int)order->len;
    const char **texts = arena_array(scratch, const char *, used + 1);
    int *lengths = arena_array(scratch, int, used + 1);
    int *are_binary = arena_array(scratch, int, used + 1);
    for (int i = 0; i < used; i++) {
        const db_value *value = order->pdata[i];
        texts[i] = value->type == DB_IS_NUMBER
                       ? arena_printf(scratch, "%" G_GINT64_FORMAT, value->number)
                       : value->bytes;
        lengths[i] = (int)value->length;
        are_binary[i] = value->type == DB_IS_BYTES;
    }
    /* A store has only integers, text and bytes, and its bytes would be slow to decode from text.
     */
    bool wants_binary = db->access != DB_READ_EXTERNAL;
    note_sent(self, db->access == DB_WRITE_STORE
                        ? PQsendQueryPrepared(self->handle, prepare(self, text), used, texts,
                                              lengths, are_binary, wants_binary)
                        : PQsendQueryParams(self->handle, text, used, NULL, texts, lengths,
                                            are_binary, wants_binary));
    PQsetSingleRowMode(self->handle);
}

static void list_tables(db *db)
{
    start(db,
          "SELECT CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE nspname || '.' END || relname"
          " FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace"
          " WHERE relkind IN ('r', 'v', 'm', 'p', 'f') AND NOT relispartition"
          " AND nspname NOT IN ('pg_catalog', 'information_schema', 'srugate') ORDER BY 1",
          NULL, 0);
}

/* ---- The connection ---- */

static void ignore_notice(void *unused, const char *message)
{
    (void)unused, (void)message;
}

static void connect_to(postgres_connection *self, const db_address *address)
{
    const char *keys[] = {
        "dbname", "user", "password", "client_encoding", "fallback_application_name", NULL};
    const char *values[] = {address->url, address->user, address->password,
                            "UTF8",       PACKAGE_NAME,  NULL};
    self->handle = PQconnectStartParams(keys, values, true);
    PQsetNoticeProcessor(self->handle, ignore_notice, NULL);
    PostgresPollingStatusType state =
        PQstatus(self->handle) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (state != PGRES_POLLING_OK && state != PGRES_POLLING_FAILED &&
           wait_for(self, state == PGRES_POLLING_READING ? POLLIN : POLLOUT))
        state = PQconnectPoll(self->handle);
    if (state != PGRES_POLLING_OK)
        fail_unreachable(self);
}

/* The URL is checked here because libpq's own messages would repeat it, or name part of a password
 * as the host. */
static bool is_valid_url(const char *url)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    PQconninfoFree(options);
    const char *authority = strstr(url, "://") + strlen("://");
    const char *at = memrchr(authority, '@', strcspn(authority, "?"));
    return options && (!at || at == strpbrk(authority, "@/"));
}

static void open_connection(db *db, const db_address *address)
{
    postgres_connection *self = (postgres_connection *)db;
    self->prepared = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)waiting_rows_free);
    if (!is_valid_url(address->url))
        db_fail(db, ERROR_PLAIN,
                "the address is wrong; write postgresql://user@host/database, and any password as "
                "password:");
    else
        connect_to(self, address);
    if (db->failure)
        return;
    PQsetnonblocking(self->handle, true);
    bool is_unicode = g_strcmp0(PQparameterStatus(self->handle, "server_encoding"), "UTF8") == 0;
    db->dialect = is_unicode ? &sql_postgres : &sql_postgres_without_unicode;
    /* Servers before 14, and those on Windows, refuse this. */
    run(db, "SET client_connection_check_interval = 250");
    if (!db->is_broken)
        g_clear_error(&db->failure);
}

static void close_connection(db *db)
{
    postgres_connection *self = (postgres_connection *)db;
    PQclear(self->result);
    PQfinish(self->handle);
    g_clear_pointer(&self->row, arena_free);
    g_hash_table_unref(self->prepared);
    g_hash_table_unref(self->waiting);
}

static void begin(db *db)
{
    g_autofree char *script = g_strdup_printf(
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL DateStyle = ISO;"
        " SET LOCAL jit = off; SET LOCAL statement_timeout = %d;%s",
        (int)MIN(db_time_left(db), G_MAXINT32),
        db->access == DB_READ_EXTERNAL ? "" : " SET LOCAL search_path = srugate");
    run(db, script);
}

static void end(db *db)
{
    run(db, "ROLLBACK");
}

/* ---- Reading a row ---- */

static size_t column_count(db *db)
{
    return PQnfields(((postgres_connection *)db)->result);
}

static const char *column_name(db *db, size_t column)
{
    return PQfname(((postgres_connection *)db)->result, (int)column);
}

static column_kind kind_of_column(db *db, size_t column)
{
    static const struct {
        Oid type;
        column_kind kind;
    } kinds[] = {
        {TEXT, COLUMN_TEXT},       {VARCHAR, COLUMN_TEXT},       {BPCHAR, COLUMN_TEXT},
        {INT2, COLUMN_INTEGER},    {INT4, COLUMN_INTEGER},       {INT8, COLUMN_INTEGER},
        {DATE, COLUMN_DATE},       {TIMESTAMP, COLUMN_DATE},     {TIMESTAMPTZ, COLUMN_DATE},
        {TEXT_ARRAY, COLUMN_LIST}, {VARCHAR_ARRAY, COLUMN_LIST}, {BPCHAR_ARRAY, COLUMN_LIST},
        {INT2_ARRAY, COLUMN_LIST}, {INT4_ARRAY, COLUMN_LIST},    {INT8_ARRAY, COLUMN_LIST},
        {BYTEA, COLUMN_BYTES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].type == PQftype(((postgres_connection *)db)->result, (int)column))
            return kinds[i].kind;
    return COLUMN_OTHER;
}

static arena *row_arena(postgres_connection *self)
{
    self->row = self->row ? self->row : arena_new();
    return self->row;
}

static gint64 number(db *db, size_t column)
{
    const PGresult *result = ((postgres_connection *)db)->result;
    const char *value = PQgetvalue(result, 0, (int)column);
    if (!PQbinaryTuples(result) || kind_of_column(db, column) != COLUMN_INTEGER)
        return g_ascii_strtoll(value, NULL, 10);
    guint64 bits = *value & 0x80 ? G_MAXUINT64 : 0;
    for (int i = 0; i < PQgetlength(result, 0, (int)column); i++)
        bits = bits << 8 | (guchar)value[i];
    return (gint64)bits;
}

static const char *decode_bytes(postgres_connection *self, const char *text, size_t *length)
{
    unsigned char *decoded = PQunescapeBytea((const unsigned char *)text, length);
    const char *copy = memcpy(arena_alloc(row_arena(self), *length + 1), decoded, *length);
    PQfreemem(decoded);
    return copy;
}

static const char *bytes(db *db, size_t column, size_t *length)
{
    postgres_connection *self = (postgres_connection *)db;
    if (PQgetisnull(self->result, 0, (int)column))
        return NULL;
    const char *value = PQgetvalue(self->result, 0, (int)column);
    *length = PQgetlength(self->result, 0, (int)column);
    column_kind kind = kind_of_column(db, column);
    if (!PQbinaryTuples(self->result))
        return kind == COLUMN_BYTES ? decode_bytes(self, value, length) : value;
    if (kind == COLUMN_INTEGER) {
        value = arena_printf(row_arena(self), "%" G_GINT64_FORMAT, number(db, column));
        *length = strlen(value);
    }
    return value;
}

const db_driver driver_postgres = {
    .size = sizeof(postgres_connection),
    .open = open_connection,
    .close = close_connection,
    .begin = begin,
    .end = end,
    .run = run,
    .start = start,
    .insert = insert,
    .store_rows = store_rows,
    .list_tables = list_tables,
    .next = next,
    .finish = finish,
    .bytes = bytes,
    .number = number,
    .column_count = column_count,
    .column_name = column_name,
    .column_kind = kind_of_column,
};
