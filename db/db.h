/* A connection to SQLite, PostgreSQL or ODBC. Its calls block. It is for one thread and one
 * statement at a time:
 *
 *     db_query(db, "SELECT a FROM t WHERE b = ?1", DB_TEXT(b));
 *     while (db_next(db))
 *         use(db_text(db, 0));
 *     return db_finish(db, error);
 *
 * An error that another connection might not have has the code ERROR_UNREACHABLE. After
 * ERROR_TRY_AGAIN, a transaction that only reads is to be begun again. No message holds a password.
 */
#pragma once

#include "base/io/loop.h"
#include "db/statement.h"

#include <stdatomic.h>

typedef struct db db;

typedef enum { DB_NONE, DB_SQLITE, DB_POSTGRES, DB_ODBC } db_kind;
db_kind db_kind_of(const char *url);

/* Gives the path in a URL such as sqlite:books.db; or NULL if it is not of that form. */
const char *db_sqlite_path(const char *url);

/* Gives the URL of a new database in memory, which lasts while any connection to it does. The
 * caller frees the text. */
char *db_temporary_url(void);
bool db_is_temporary(const char *url);

typedef enum {
    DB_READ_EXTERNAL, /* The database is somebody else's, and is never changed. */
    DB_READ_STORE,    /* It is srugate's own. An SQLite file is then guarded: see sqlite_guard.h. */
    DB_WRITE_STORE,   /* It is srugate's own, and an SQLite file is created if need be. */
    DB_SCRATCH,       /* It is a private, temporary file. */
} db_access;

typedef struct {
    const char *url;
    db_access access;
    const char *user; /* It may be NULL, as may the password. */
    const char *password;
    const struct sqlite_application *application; /* See sqlite_logs.h. It may be NULL. */
} db_address;

/* When to give up. A field that is left at zero sets no limit. */
typedef struct {
    milliseconds deadline; /* By the loop's clock. */
    const atomic_bool *cancelled;
} db_limit;

#define DB_NO_LIMIT ((db_limit){0})

/* Gives a limit that is reached after that time, or when the flag is set. */
db_limit db_limit_in(milliseconds time, const atomic_bool *cancelled);

/* The limit applies only to connecting. */
db *db_open(const db_address *address, db_limit limit, GError **error);
void db_close(db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(db, db_close)

const sql_dialect *db_dialect(const db *db);

/* Whether the current limit has been reached. */
bool db_limit_reached(const db *db);

/* For a connection that writes: every call gives up once the flag, unless NULL, is set. */
void db_set_cancel_flag(db *db, const atomic_bool *cancelled);

/* Begins a transaction that only reads, and gives up at the limit. A writer runs its own BEGIN. */
bool db_begin(db *db, db_limit limit, GError **error);

/* Ends that transaction, and says whether the connection can be used again. */
bool db_end(db *db);

typedef struct {
    enum { DB_IS_TEXT, DB_IS_NUMBER, DB_IS_BYTES } type;
    const void *bytes; /* For text, NULL stands for SQL's NULL. */
    size_t length;
    gint64 number;
} db_value;

#define DB_TEXT(text) ((db_value){.type = DB_IS_TEXT, .bytes = (text)})
#define DB_NUMBER(value) ((db_value){.type = DB_IS_NUMBER, .number = (value)})
#define DB_BYTES(start, size) ((db_value){.type = DB_IS_BYTES, .bytes = (start), .length = (size)})

/* Stands for two arguments: an array of these values, and their number. */
#define DB_VALUES(...)                                                                             \
    (db_value[]){__VA_ARGS__}, sizeof((db_value[]){__VA_ARGS__}) / sizeof(db_value)

/* An SQL function for SQLite, which appends a text to its result. Its arguments are numbers or
 * bytes. It returns false if it finds them damaged. */
enum { DB_MOST_ARGUMENTS = 4 };
typedef struct db_function {
    const char *name;
    int arguments;
    bool (*call)(GString *result, const db_value *arguments);
} db_function;

/* In SQLite, what the values point to must last until db_finish(). That reports any failure. A
 * store's statements are kept prepared, in PostgreSQL only while it is being written. */
void db_start(db *db, const char *sql, const db_value *values, size_t count);
#define db_query(db, sql, ...) db_start(db, sql, DB_VALUES(__VA_ARGS__))

/* Starts a statement with the parameters that the writer has collected. */
void db_start_written(db *db, const sql_writer *writer, const char *sql);

bool db_next(db *db);
bool db_finish(db *db, GError **error);

/* A value lasts until the next row. Bytes are followed by a NUL, and are NULL for SQL's NULL. From
 * a store, select only integers, text and bytes: cast a boolean, or a sum(), to an integer. */
const char *db_bytes(db *db, size_t column, size_t *length);
const char *db_text(db *db, size_t column);
gint64 db_number(db *db, size_t column);

static inline db_value db_bytes_value(db *db, size_t column)
{
    size_t length;
    const char *bytes = db_bytes(db, column, &length);
    return DB_BYTES(bytes, length);
}

typedef enum {
    COLUMN_TEXT,
    COLUMN_INTEGER,
    COLUMN_DATE,
    COLUMN_BYTES,
    COLUMN_LIST,
    COLUMN_OTHER,
    COLUMN_UNTYPED,
} column_kind;

/* The columns are known after db_next(), even if that has found no row. */
size_t db_column_count(db *db);
const char *db_column_name(db *db, size_t column);
column_kind db_column_kind(db *db, size_t column);

/* Adds a row to `target`, which is a table with its columns, such as "members(spec, change)". This
 * is much quicker than an INSERT, since the rows are copied and sent many at a time.
 * They are sent at the latest before db_run(), and before a statement that has the table's name in
 * it, which one that only names a view has not. So a later call may report a row's failure. */
bool db_insert(db *db, const char *target, const db_value *values, size_t count, GError **error);

/* A row's key is the number in the first column of its target. */
typedef struct {
    gint64 first;
    gint64 last;
} db_keys;

#define DB_ALL_KEYS ((db_keys){G_MININT64, G_MAXINT64})
#define DB_NO_KEYS ((db_keys){1, 0})

/* Works like db_start(), for a statement that does not depend on the rows from db_insert(), except
 * for those with these keys. So rows can be replaced one by one, and still be sent many at a time.
 */
void db_start_for_keys(db *db, db_keys keys, const char *sql, const db_value *values, size_t count);

/* Runs one or more statements without parameters. */
bool db_run(db *db, const char *sql, GError **error);

/* Gives the first value of a statement without parameters, or 0 if there is no row. */
bool db_one_number(db *db, const char *sql, gint64 *number, GError **error);

/* For a caller that finds a row to be wrong: the present statement fails with ERROR_DAMAGED, in a
 * message that also gives the way out. db_damaged() gives the same error between statements, and
 * returns false. */
void db_note_damage(db *db, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define db_damaged(db, error, ...) (db_note_damage(db, __VA_ARGS__), db_check_and_clear(db, error))

/* Reports any failure that has been noted, and forgets it. */
bool db_check_and_clear(db *db, GError **error);

/* Gives the names of its tables and views, in the arena; or NULL. The caller frees the array. */
GPtrArray *db_table_names(db *db, arena *arena, GError **error);
