/* Translates a condition to SQL for somebody's table, whose text is not folded.
 *
 * It becomes two predicates, neither of which is ever NULL. A row that fails `may` is no hit, and
 * one that passes `must` is. The caller tests any other row with record_filter.h. */
#pragma once

#include "cql/sql/condition.h"
#include "db/db.h"

typedef struct {
    const char *sql; /* Its quoted name. */
    column_kind kind;
    cql_fields fields; /* The fields in which its text is searched. */
    bool is_date;
    bool is_marc;
    const char *separator; /* What stands between repeated values; or NULL. */
} table_column;

typedef struct {
    table_column id;
    const table_column *columns; /* The columns that are searched. */
    size_t count;
    bool has_other_charset;
} table_shape;

/* A predicate that holds for no row is always this pointer, so it can be tested with ==. */
extern const char SQL_FALSE[];

typedef struct {
    const char *may;
    const char *must;
} sql_filter;

sql_filter sql_table_filter(sql_writer *sql, const table_shape *shape, const condition *condition);

/* Gives the column's value as text, to select or compare. */
const char *sql_column_text(sql_writer *sql, const table_column *column);

/* Gives an expression to order rows by, which is least for the shortest titles that have the words.
 * It gives NULL if the database cannot compute that. */
const char *sql_table_rank(sql_writer *sql, const table_shape *shape, const condition *words);

/* Gives an expression that orders rows by date, with undated rows last. It gives NULL if the
 * database cannot compute that. */
const char *sql_table_date_order(sql_writer *sql, const table_shape *shape, bool descending);
