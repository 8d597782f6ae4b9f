/* The SQL functions that srugate's statements call in SQLite. */
#pragma once

#include "db/db.h"

#include <sqlite3.h>

/* `further` may be NULL. */
void sqlite_register_functions(sqlite3 *db, const db_function *further);
