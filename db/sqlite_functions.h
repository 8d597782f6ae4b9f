/* The SQL functions that srugate's statements call in SQLite. */
#pragma once

#include <sqlite3.h>

void sqlite_register_functions(sqlite3 *db);
