/* The SQL functions that srugate adds to SQLite: regexp(), is_within(), has_value(), packed() and
 * unpack().
 *
 * unpack(texts, 'title series') joins the texts of those fields. Its first argument has a text and
 * a NUL for each cql_field, compressed by base/compression.h. */
#pragma once

#include <sqlite3.h>

void sqlite_register_functions(sqlite3 *db);
