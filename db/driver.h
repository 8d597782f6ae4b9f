/* What connection.c needs of each kind of database. A driver reports a failure with db_fail(). A
 * new driver is one file, and a row in the table in connection.c. */
#pragma once

#include "db/db.h"

typedef struct db_driver db_driver;

/* A driver's own connection starts with this. */
struct db {
    const db_driver *driver;
    const sql_dialect *dialect;
    db_access access;
    db_limit limit;
    GError *failure; /* That of the current statement. */
    bool is_broken;  /* The connection cannot be used again. */
    unsigned rows;   /* It counts rows, so that the clock, which costs more, is seldom read. */
};

struct db_driver {
    /* The size of the driver's connection, which starts zeroed, and is closed even if it fails to
     * open. */
    size_t size;
    void (*open)(db *db, const db_address *address);
    void (*close)(db *db);
    void (*begin)(db *db);
    void (*end)(db *db);
    void (*run)(db *db, const char *script);
    void (*start)(db *db, const char *sql, const db_value *values, size_t count);
    /* It is NULL if the database never holds a store. */
    void (*insert)(db *db, const char *target, const db_value *values, size_t count);
    /* Stores the waiting rows that `start` needs for that statement. It is NULL if none ever wait.
     */
    void (*store_rows)(db *db, const char *sql, db_keys keys);
    void (*list_tables)(db *db);
    bool (*next)(db *db);
    void (*finish)(db *db);
    const char *(*bytes)(db *db, size_t column, size_t *length);
    gint64 (*number)(db *db, size_t column); /* It is NULL if numbers come as text. */
    size_t (*column_count)(db *db);
    const char *(*column_name)(db *db, size_t column);
    column_kind (*column_kind)(db *db, size_t column);
};

extern const db_driver driver_sqlite, driver_postgres, driver_odbc;

#ifdef HAVE_POSTGRES
#define POSTGRES_DRIVER (&driver_postgres)
#else
#define POSTGRES_DRIVER NULL
#endif

#ifdef HAVE_ODBC
#define ODBC_DRIVER (&driver_odbc)
#else
#define ODBC_DRIVER NULL
#endif

/* Keeps the first line of the first failure. ERROR_UNREACHABLE also sets `is_broken`. */
void db_fail(db *db, int code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The loop's clock, from any thread. */
milliseconds db_now(void);

/* Gives a little more than the time that is left, so that the gateway's own deadline comes first.
 * It gives 0 if there is no deadline. */
milliseconds db_time_left(const db *db);

/* Rewrites each ?N for a database that takes its parameters in order: "?2 ?1 ?2" becomes "$1 $2
 * $3", or "? ? ?". A pointer to the value for each is appended to `order`. The caller frees the
 * result. */
char *db_rewrite_placeholders(const char *sql, bool with_dollars, const db_value *values,
                              GPtrArray *order);
