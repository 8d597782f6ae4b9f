/* Where one database's SQL differs from another's. Parameters are ?1, ?2 and so on in all. */
#pragma once

#include <stdbool.h>

/* In each of these texts, % stands for the operand. */
typedef struct {
    char quote;
    const char *as_text; /* any value, to be compared character by character */
    const char *as_integer;
    const char *list_as_text; /* an array's items, with LIST_SEPARATOR between them */
    const char *length;       /* in characters */
    const char *matches;      /* the operator for regular expressions; NULL if there is none */
    const char *day;          /* a date as YYYYMMDD; or NULL */
    /* These three are for ODBC, which has a poorer way of its own where one is NULL. */
    const char *set_timeout; /* in seconds */
    const char *begin_reading;
    const char *list_tables;
    bool has_limit;
    bool is_typed; /* a column holds only values of its type */
} sql_dialect;

#define LIST_SEPARATOR "\t"

extern const sql_dialect sql_sqlite, sql_postgres, sql_mariadb;

/* What any database can do, with " or ` around names. */
extern const sql_dialect sql_standard, sql_standard_with_backticks;

/* PostgreSQL in a database whose encoding could not hold the expressions. */
extern const sql_dialect sql_postgres_without_unicode;
