/* Sets of record numbers as SQL, and the booleans between them. The only text that reaches a
 * statement is srugate's own: everything from a query is a bound parameter. */
#pragma once

#include "cql/tree.h"

typedef struct {
    char *text;
    GPtrArray *parameters; /* strings, for ?1, ?2 and so on */
} sql_statement;

void sql_statement_free(sql_statement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sql_statement, sql_statement_free)

/* The statement for people, with a comment line for each parameter. The caller frees it. */
char *sql_statement_show(const sql_statement *statement);

/* One statement in the making. It owns its sets. */
typedef struct sql_builder sql_builder;
typedef struct sql_set sql_set;

sql_builder *sql_builder_new(void);
void sql_builder_free(sql_builder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sql_builder, sql_builder_free)

/* Returns the number of a new parameter with that value. */
unsigned sql_bind(sql_builder *builder, const char *value);

/* A set from a SELECT of one column, named id; and from a query of the full-text table. */
sql_set *sql_select(sql_builder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);
sql_set *sql_match(sql_builder *builder, const char *fts_query);

/* Uses up both operands. A NULL `left` gives `right`, to start a row. */
sql_set *sql_combine(sql_builder *builder, sql_set *left, cql_operator op, sql_set *right);

/* The statement that lists the set in ascending order. */
sql_statement *sql_finish(sql_builder *builder, sql_set *set);
