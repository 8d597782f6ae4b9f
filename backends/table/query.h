/* A condition as SQL over somebody's table, whose text is not folded.
 *
 * It becomes two predicates, neither of which is ever NULL. A row that fails `may` is no hit, and
 * one that passes `must` is. The caller judges those in between. */
#pragma once

#include "cql/sql/condition.h"
#include "db/db.h"

typedef struct {
    const char *sql; /* its name, quoted */
    column_kind kind;
    cql_fields fields; /* in which its text is searched */
    bool is_date;
    bool is_marc;
    const char *separator; /* or NULL */
} table_column;

typedef struct {
    table_column id;
    const table_column *columns; /* those that are searched */
    size_t count;
    bool has_other_charset;
} table_shape;

/* The predicates that are constant are these very strings. */
extern const char SQL_TRUE[], SQL_FALSE[];

typedef struct {
    const char *may;
    const char *must;
} sql_filter;

sql_filter sql_for_table(sql_writer *sql, const table_shape *shape, const condition *condition);

/* The column's value as text, to select or compare. */
const char *sql_column_text(sql_writer *sql, const table_column *column);

/* Numbers to order rows by, or NULL where the database cannot give them. The first is least for the
 * shortest titles that have the words. The second goes by date, with undated rows last. */
const char *sql_table_rank(sql_writer *sql, const table_shape *shape, const condition *words);
const char *sql_table_date_order(sql_writer *sql, const table_shape *shape, bool descending);
