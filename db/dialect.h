/* Where one database's SQL differs from another's. Parameters are ?1, ?2 and so on in all. */
#pragma once

#include <stdbool.h>

/* In each of these texts, % stands for the operand. A text is NULL if the database has no way. */
typedef struct {
    char quote;          /* It goes round the name of a table or column. */
    const char *as_text; /* Any value as text that is compared character by character. */
    const char *as_integer;
    const char *list_as_text; /* An array's elements, with LIST_SEPARATOR between them. */
    const char *length;       /* In characters. */
    const char *matches;      /* The operator for regular expressions. */
    const char *day;          /* A date as the number YYYYMMDD. */

    /* Only the ODBC driver uses these statements. Without them it relies on ODBC's own calls. */
    const char *set_timeout; /* In seconds. */
    const char *begin_reading;
    const char *list_tables;

    bool has_limit; /* It takes a LIMIT clause. */
    bool is_typed;  /* A column holds only values of its declared type. */
} sql_dialect;

#define LIST_SEPARATOR "\t"

extern const sql_dialect sql_sqlite, sql_postgres, sql_mariadb;

/* These use only what any database can do, with " or ` around names. */
extern const sql_dialect sql_standard, sql_standard_with_backticks;

/* This is for a PostgreSQL database whose encoding could not hold srugate's regular expressions. */
extern const sql_dialect sql_postgres_without_unicode;
