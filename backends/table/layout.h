/* Somebody's table, as its config maps it and as the database describes it. */
#pragma once

#include "backends/table/query.h"
#include "backends/table/settings.h"

/* It never changes once it is made. */
typedef struct {
    sql_writer *sql; /* holds it all, and has its dialect */
    const table_settings *settings;
    const char *from; /* the table's name, quoted, and its alias */
    table_shape shape;
    table_column marc; /* its `sql` is NULL if there is none */
} table_layout;

/* What can be searched, which the config alone tells. */
condition_scope table_scope(const table_settings *settings);

/* A name that the database does not know is an error with its place in the config. */
table_layout *table_layout_new(db *db, const source_settings *source, GError **error);
void table_layout_free(table_layout *layout);

typedef struct {
    const char *name;
    column_kind kind;
} described_column;

/* The table's columns, and then an empty one; or NULL. All is in the writer's arena. */
const described_column *table_describe(db *db, sql_writer *sql, const char *table,
                                       const char **from, GError **error);
