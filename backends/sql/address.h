/* The address of a source's database, for the back ends of stores and of tables. */
#pragma once

#include "backends/location.h"
#include "db/db.h"

/* The address only allows reading. The store's functions choose their own access. */
static inline db_address sql_address_of(const source_settings *settings)
{
    return (db_address){.url = settings->url,
                        .access = DB_READ_EXTERNAL,
                        .user = settings->user,
                        .password = settings->password};
}

/* Works like db_kind_of(), but "sqlite:" without a path names no database. */
db_kind sql_kind_of(const char *url);

/* This is the `resolve_path` method of both back ends. */
const char *sql_resolve_path(arena *arena, const char *url, const char *folder);

/* Whether the table may be one of a store's own, if its database holds a store. */
bool sql_may_be_table_of_store(const char *url, const char *table);

/* Adds the source's database to the location. `table` is NULL for a store. */
void sql_locate(const source_settings *settings, const char *table, source_location *location);
