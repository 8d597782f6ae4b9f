/* The driver for MariaDB and others, through unixODBC. Text goes both ways as UTF-16, which is the
 * one encoding that ODBC drivers agree on. A call cannot be interrupted, so the server is told the
 * deadline. */
#include "db/driver.h"

#include "base/error.h"
#include "base/text/text.h"

#include <sql.h>
#include <sqlext.h>
#include <string.h>
#include <unicode/ustring.h>

enum { CHUNK = 16 * 1024, NAME_LENGTH = 512, TABLE_NAME_COLUMN = 2 };

typedef struct {
    const char *name;
    column_kind kind;
    GString *value;
    bool is_null;
} odbc_column;

typedef struct {
    db db;
    SQLHENV environment;
    SQLHDBC handle;
    bool is_connected;
    bool has_utf8_values; /* MariaDB's driver miscounts UTF-16 that has surrogates. */

    SQLHSTMT statement;
    arena *arena; /* It lasts as long as the statement. */
    odbc_column *columns;
    size_t count;
    size_t skipped; /* How many leading columns are hidden from the caller. */
} odbc_connection;

static SQLWCHAR *to_utf16(arena *arena, const char *text, SQLLEN *length)
{
    glong units = 0;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree gunichar2 *wide = g_utf8_to_utf16(valid, -1, NULL, &units, NULL);
    *length = units;
    return arena_memdup(arena, wide, (units + 1) * sizeof *wide);
}

static char *from_utf16(const void *wide, size_t units)
{
    /* A column of UTF-16 may cut a character in half. */
    int32_t room = (int32_t)(3 * units + 1);
    char *text = g_malloc0(room);
    u_strToUTF8WithSub(text, room, NULL, wide, (int32_t)units, 0xFFFD, NULL,
                       &(UErrorCode){U_ZERO_ERROR});
    return text;
}

static bool check(odbc_connection *self, SQLRETURN result)
{
    if (SQL_SUCCEEDED(result) || result == SQL_NO_DATA)
        return true;
    SQLCHAR state[SQL_SQLSTATE_SIZE + 1] = "";
    SQLCHAR message[SQL_MAX_MESSAGE_LENGTH] = "the driver gave no reason";
    SQLGetDiagRec(self->statement ? SQL_HANDLE_STMT : SQL_HANDLE_DBC,
                  self->statement ? self->statement : self->handle, 1, state, &(SQLINTEGER){0},
                  message, sizeof message, &(SQLSMALLINT){0});
    /* The driver manager gives class IM for a name that is in no odbc.ini, and 01000 for a driver
     * that it cannot load. Those are mistakes in the config, and not outages. */
    bool is_misnamed = text_after((char *)state, "IM") || text_is_one_of((char *)state, "01000");
    bool is_lost = self->is_connected
                       ? text_after((char *)state, "08") || text_after((char *)state, "57P")
                       : !is_misnamed;
    db_fail(&self->db, is_lost ? ERROR_UNREACHABLE : ERROR_PLAIN, "%s", message);
    return false;
}

static SQLPOINTER seconds_left(const db *db)
{
    return GSIZE_TO_POINTER((db_time_left(db) + 999) / 1000);
}

static column_kind kind_of_type(SQLSMALLINT type)
{
    static const struct {
        SQLSMALLINT type;
        column_kind kind;
    } kinds[] = {
        {SQL_CHAR, COLUMN_TEXT},           {SQL_VARCHAR, COLUMN_TEXT},
        {SQL_LONGVARCHAR, COLUMN_TEXT},    {SQL_WCHAR, COLUMN_TEXT},
        {SQL_WVARCHAR, COLUMN_TEXT},       {SQL_WLONGVARCHAR, COLUMN_TEXT},
        {SQL_TINYINT, COLUMN_INTEGER},     {SQL_SMALLINT, COLUMN_INTEGER},
        {SQL_INTEGER, COLUMN_INTEGER},     {SQL_BIGINT, COLUMN_INTEGER},
        {SQL_TYPE_DATE, COLUMN_DATE},      {SQL_TYPE_TIMESTAMP, COLUMN_DATE},
        {SQL_BINARY, COLUMN_BYTES},        {SQL_VARBINARY, COLUMN_BYTES},
        {SQL_LONGVARBINARY, COLUMN_BYTES},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].type == type)
            return kinds[i].kind;
    return COLUMN_OTHER;
}

static void describe_columns(odbc_connection *self)
{
    SQLSMALLINT count = 0;
    check(self, SQLNumResultCols(self->statement, &count));
    self->count = count;
    self->columns = arena_array(self->arena, odbc_column, count + 1);
    for (SQLSMALLINT i = 0; i < count; i++) {
        SQLWCHAR name[NAME_LENGTH] = {0};
        SQLSMALLINT type = 0;
        check(self,
              SQLDescribeColW(self->statement, i + 1, name, NAME_LENGTH - 1, &(SQLSMALLINT){0},
                              &type, &(SQLULEN){0}, &(SQLSMALLINT){0}, &(SQLSMALLINT){0}));
        self->columns[i] = (odbc_column){arena_take(self->arena, from_utf16(name, NAME_LENGTH)),
                                         kind_of_type(type), g_string_new(NULL), true};
    }
}

static bool new_statement(odbc_connection *self)
{
    self->arena = arena_new();
    if (!check(self, SQLAllocHandle(SQL_HANDLE_STMT, self->handle, &self->statement)))
        return false;
    if (!self->db.dialect->set_timeout)
        SQLSetStmtAttr(self->statement, SQL_ATTR_QUERY_TIMEOUT, seconds_left(&self->db), 0);
    return true;
}

static void bind_text(odbc_connection *self, size_t number, const char *text)
{
    SQLLEN length = (SQLLEN)strlen(text);
    void *value = self->has_utf8_values ? (void *)text : to_utf16(self->arena, text, &length);
    SQLLEN *size = arena_array(self->arena, SQLLEN, 1);
    *size = self->has_utf8_values ? length : length * (SQLLEN)sizeof(SQLWCHAR);
    check(self, SQLBindParameter(self->statement, number + 1, SQL_PARAM_INPUT,
                                 self->has_utf8_values ? SQL_C_CHAR : SQL_C_WCHAR, SQL_WVARCHAR,
                                 MAX(length, 1), 0, value, *size, size));
}

/* All values are text. Only a store needs other types, and no store is kept through ODBC. */
static void start(db *db, const char *sql, const db_value *values, size_t count)
{
    (void)count;
    odbc_connection *self = (odbc_connection *)db;
    if (!new_statement(self))
        return;
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autofree char *text = db_rewrite_placeholders(sql, false, values, order);
    for (guint i = 0; i < order->len; i++)
        bind_text(self, i, ((const db_value *)order->pdata[i])->bytes);
    if (!db->failure &&
        check(self,
              SQLExecDirectW(self->statement, to_utf16(self->arena, text, &(SQLLEN){0}), SQL_NTS)))
        describe_columns(self);
}

static void list_tables(db *db)
{
    odbc_connection *self = (odbc_connection *)db;
    if (db->dialect->list_tables) {
        start(db, db->dialect->list_tables, NULL, 0);
        return;
    }
    self->skipped = TABLE_NAME_COLUMN;
    if (new_statement(self) &&
        check(self, SQLTablesW(self->statement, NULL, 0, NULL, 0, NULL, 0,
                               to_utf16(self->arena, "TABLE,VIEW", &(SQLLEN){0}), SQL_NTS)))
        describe_columns(self);
}

static void read_value(odbc_connection *self, size_t number)
{
    odbc_column *each = &self->columns[number];
    SQLSMALLINT type = (SQLSMALLINT)(each->kind == COLUMN_BYTES ? SQL_C_BINARY
                                     : self->has_utf8_values    ? SQL_C_CHAR
                                                                : SQL_C_WCHAR);
    SQLWCHAR chunk[CHUNK];
    size_t terminator = type == SQL_C_WCHAR ? sizeof *chunk : type == SQL_C_CHAR;
    SQLLEN room = (SQLLEN)(sizeof chunk - terminator);
    g_string_truncate(each->value, 0);
    for (SQLLEN left = SQL_NO_TOTAL; left == SQL_NO_TOTAL || left > room;) {
        SQLRETURN result =
            SQLGetData(self->statement, number + 1, type, chunk, sizeof chunk, &left);
        if (!check(self, result) || result == SQL_NO_DATA)
            break;
        each->is_null = left == SQL_NULL_DATA;
        g_string_append_len(each->value, (char *)chunk,
                            left == SQL_NO_TOTAL ? room : CLAMP(left, 0, room));
    }
    if (type == SQL_C_WCHAR) {
        g_autofree char *text = from_utf16(each->value->str, each->value->len / sizeof *chunk);
        g_string_assign(each->value, text);
    }
}

static bool next(db *db)
{
    odbc_connection *self = (odbc_connection *)db;
    SQLRETURN result = self->count > 0 ? SQLFetch(self->statement) : SQL_NO_DATA;
    if (result == SQL_NO_DATA || !check(self, result))
        return false;
    for (size_t i = self->skipped; i < self->count; i++)
        read_value(self, i);
    return !db->failure;
}

static void finish(db *db)
{
    odbc_connection *self = (odbc_connection *)db;
    for (size_t i = 0; i < self->count; i++)
        g_string_free(self->columns[i].value, true);
    if (self->statement)
        SQLFreeHandle(SQL_HANDLE_STMT, g_steal_pointer(&self->statement));
    g_clear_pointer(&self->arena, arena_free);
    self->count = self->skipped = 0;
}

static void run(db *db, const char *script)
{
    start(db, script, NULL, 0);
    finish(db);
}

static void add_attribute(GString *out, const char *name, const char *value)
{
    if (!value)
        return;
    g_autoptr(GString) doubled = g_string_new(value);
    g_string_replace(doubled, "}", "}}", 0);
    bool is_plain = !strpbrk(value, ";{}= ");
    g_string_append_printf(out, is_plain ? "%s%s=%s" : "%s%s={%s}",
                           out->len && !g_str_has_suffix(out->str, ";") ? ";" : "", name,
                           doubled->str);
}

static const sql_dialect *choose_dialect(const odbc_connection *self)
{
    char name[NAME_LENGTH] = "";
    char quote[NAME_LENGTH] = "";
    SQLGetInfo(self->handle, SQL_DBMS_NAME, name, sizeof name, NULL);
    SQLGetInfo(self->handle, SQL_IDENTIFIER_QUOTE_CHAR, quote, sizeof quote, NULL);
    if (text_after(name, "MariaDB"))
        return &sql_mariadb;
    return *quote == '`' ? &sql_standard_with_backticks : &sql_standard;
}

static void open_connection(db *db, const db_address *address)
{
    odbc_connection *self = (odbc_connection *)db;
    const char *given = text_after(address->url, "odbc:");
    g_autoptr(GString) attributes = g_string_new(strchr(given, '=') ? given : "");
    add_attribute(attributes, "DSN", strchr(given, '=') ? NULL : given);
    add_attribute(attributes, "UID", address->user);
    add_attribute(attributes, "PWD", address->password);

    SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &self->environment);
    SQLSetEnvAttr(self->environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0);
    SQLAllocHandle(SQL_HANDLE_DBC, self->environment, &self->handle);
    SQLSetConnectAttr(self->handle, SQL_ATTR_LOGIN_TIMEOUT, seconds_left(db), 0);
    g_autoptr(arena) scratch = arena_new();
    self->is_connected =
        check(self, SQLDriverConnectW(self->handle, NULL,
                                      to_utf16(scratch, attributes->str, &(SQLLEN){0}), SQL_NTS,
                                      NULL, 0, NULL, SQL_DRIVER_NOPROMPT));
    if (!self->is_connected)
        return;
    SQLSetConnectAttr(self->handle, SQL_ATTR_ACCESS_MODE, (SQLPOINTER)SQL_MODE_READ_ONLY, 0);
    db->dialect = choose_dialect(self);
    char driver[NAME_LENGTH] = "";
    SQLGetInfo(self->handle, SQL_DRIVER_NAME, driver, sizeof driver, NULL);
    self->has_utf8_values = strstr(driver, "maodbc");
    if (self->has_utf8_values)
        run(db, "SET character_set_client = utf8mb4, character_set_connection = utf8mb4, "
                "character_set_results = utf8mb4");
}

static void close_connection(db *db)
{
    const odbc_connection *self = (odbc_connection *)db;
    if (self->is_connected)
        SQLDisconnect(self->handle);
    SQLFreeHandle(SQL_HANDLE_DBC, self->handle);
    SQLFreeHandle(SQL_HANDLE_ENV, self->environment);
}

static void begin(db *db)
{
    if (db->dialect->set_timeout) {
        milliseconds left = db_time_left(db);
        g_autofree char *seconds =
            g_strdup_printf("%d.%03d", (int)(left / 1000), (int)(left % 1000));
        g_autoptr(GString) sql = g_string_new(db->dialect->set_timeout);
        g_string_replace(sql, "%", seconds, 0);
        run(db, sql->str);
    }
    if (db->dialect->begin_reading && !db->failure)
        run(db, db->dialect->begin_reading);
}

static void end(db *db)
{
    if (db->dialect->begin_reading)
        run(db, "ROLLBACK");
}

static const odbc_column *column_at(db *db, size_t number)
{
    return &((odbc_connection *)db)->columns[number + ((odbc_connection *)db)->skipped];
}

static const char *bytes(db *db, size_t number, size_t *length)
{
    const odbc_column *each = column_at(db, number);
    *length = each->value->len;
    return each->is_null ? NULL : each->value->str;
}

static size_t column_count(db *db)
{
    return ((odbc_connection *)db)->count;
}

static const char *column_name(db *db, size_t number)
{
    return column_at(db, number)->name;
}

static column_kind kind_of_column(db *db, size_t number)
{
    return column_at(db, number)->kind;
}

const db_driver driver_odbc = {
    .size = sizeof(odbc_connection),
    .open = open_connection,
    .close = close_connection,
    .begin = begin,
    .end = end,
    .run = run,
    .start = start,
    .list_tables = list_tables,
    .next = next,
    .finish = finish,
    .bytes = bytes,
    .column_count = column_count,
    .column_name = column_name,
    .column_kind = kind_of_column,
};
