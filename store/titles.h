/* A second, small index, of titles alone, by which hits are ranked. A row's number holds the
 * record's and the length of its title, so that a search gives both without reading any row. */
#pragma once

#include "cql/keywords.h"
#include "db/db.h"
#include "records/index_words.h"

enum { TITLE_LENGTHS = 256 }; /* a row is the record's number times this, plus the length */

#define TITLE_FIELDS (FIELD_BIT(TITLE) | FIELD_BIT(UNIFORM_TITLE))

const char *titles_tokens(arena *arena, const record_words *words);

/* `title` is the one that the record is filed under, or NULL. */
bool titles_put(db *db, gint64 id, const char *title, const char *tokens, GError **error);
bool titles_drop(db *db, gint64 id, GError **error);

/* Each gives a SELECT of rows' numbers, for store_list(); or NULL, if the query has nothing of that
 * kind to look for. `op` is CQL_AND or CQL_OR. */
const char *titles_select_whole(const db *db, sql_writer *sql, const keywords *wanted);
const char *titles_select_words(const db *db, sql_writer *sql, const keywords *wanted,
                                cql_operator op);
