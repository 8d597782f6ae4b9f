/* Matches the names in a table's settings with the columns that the database describes. */
#pragma once

#include "backends/table/query.h"
#include "backends/table/settings.h"

/* It never changes once it is made. */
typedef struct {
    sql_writer *sql; /* It has the database's dialect, and its arena holds the layout. */
    const table_settings *settings;
    const char *from; /* The table's quoted name, and its alias. */
    table_shape shape;
    table_column marc; /* Its `sql` is NULL if the table has no column of MARC. */
} table_layout;

/* Says what can be searched. That depends only on the config. */
condition_scope table_scope(const table_settings *settings);

/* A name that the database does not know is an error with its place in the config. */
table_layout *table_layout_new(db *db, const source_settings *source, GError **error);
void table_layout_free(table_layout *layout);

typedef struct {
    const char *name;
    column_kind kind;
} described_column;

/* Gives the table's columns, followed by one without a name; or NULL. It sets `*from` to the
 * table's quoted name and alias. All of this is in the writer's arena. */
const described_column *table_describe(db *db, sql_writer *sql, const char *table,
                                       const char **from, GError **error);
