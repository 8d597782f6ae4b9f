/* Translating a query's condition into SQL over a store's tables. */
#pragma once

#include "cql/sql/condition.h"
#include "db/statement.h"

/* PostgreSQL's index holds the first LONGEST_LEXEME bytes of a token. A record with too many tokens
 * for it is indexed under ANY_LEXEME alone, which every search also asks for. */
enum { LONGEST_LEXEME = 200 };
#define ANY_LEXEME "*"

/* In SQLite, each token of the fields in CODE_FIELDS begins with this. A search of all the other
 * fields can then go without a list of columns, which would halve its speed. */
#define APART_PREFIX "~"

/* Gives a field's words in the form in which its column of `words` holds them. */
const char *sql_stored_words(arena *arena, const sql_dialect *dialect, cql_field field,
                             const char *words);

/* Gives a SELECT of the matching records' numbers, in a column `id` and in no order. */
const char *sql_for_store(sql_writer *sql, const condition *condition);
