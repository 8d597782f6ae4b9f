/* The SQL functions that cql/to_sql.c calls on a store's folded text. */
#pragma once

#include <sqlite3.h>

void functions_register(sqlite3 *db);
