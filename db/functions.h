/* The SQL functions that srugate's statements call in SQLite. */
#pragma once

#include <sqlite3.h>

void functions_register(sqlite3 *db);
