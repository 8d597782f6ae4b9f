/* The settings of somebody's SQL table. docs/configuration.md describes each. */
#pragma once

#include "backends/source.h"
#include "records/dc/dc.h"

/* The name of a table or column. */
typedef struct {
    const char *name;  /* It is NULL if it is not given. */
    const char *where; /* Where it stands in the config, to begin a message with. */
} sql_name;

/* A column that holds values of a Dublin Core element. */
typedef struct mapped_column {
    dc_element element;
    sql_name column;
    const char *separator; /* What stands between repeated values; or NULL. */
    struct mapped_column *next;
} mapped_column;

typedef struct {
    source_settings common;
    sql_name table;
    sql_name id;
    sql_name marc;
    mapped_column *fields;
} table_settings;

/* The source must be one of this back end's. */
static inline const table_settings *table_settings_of(const source_settings *settings)
{
    return (const table_settings *)settings;
}

/* Fails unless the table, its id and its records' columns are all named. A config may lack them,
 * so that "srugate probe" can propose them. */
bool table_settings_check(const table_settings *settings, GError **error);

extern const backend_config table_config;
