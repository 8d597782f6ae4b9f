/* A condition as SQL over a store's tables, which docs/store.md describes. */
#pragma once

#include "cql/sql/condition.h"
#include "db/statement.h"

/* PostgreSQL's index holds this much of a token. A record with too many has one in their place. */
enum { LONGEST_LEXEME = 200 };
#define ANY_LEXEME "*"

/* In SQLite, it begins each token of FIELDS_APART. A search of all other fields then need not name
 * them, which would halve its speed. */
#define APART_MARK "~"

/* A field's words as its column holds them. */
const char *sql_stored_words(arena *arena, const sql_dialect *dialect, cql_field field,
                             const char *words);

/* A SELECT of the matching records' numbers, as id, in no order. */
const char *sql_for_store(sql_writer *sql, const condition *condition);
