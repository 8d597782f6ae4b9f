/* The table `titles` is a second, small index, of titles alone, by which hits are ranked. A row's
 * number holds both the record's number and the length of its title, so that a search gives both
 * without reading any row. */
#pragma once

#include "cql/keywords.h"
#include "db/db.h"
#include "records/index_words.h"

/* Record 7, with a title of 20 characters, has the row 7 * ROWIDS_PER_RECORD + 20. */
enum { ROWIDS_PER_RECORD = 256 };

#define TITLE_FIELDS (FIELD_BIT(TITLE) | FIELD_BIT(UNIFORM_TITLE))

/* Gives what titles_put() takes as `tokens`. It needs no database. */
const char *titles_tokens(arena *arena, const record_words *words);

/* `title` is the one that the record is filed under, or NULL. */
bool titles_put(db *db, gint64 id, const char *title, const char *tokens, GError **error);
bool titles_delete(db *db, gint64 id, GError **error);

/* Gives a SELECT, for select_ids(), of the rows that have one of the wanted titles as a whole; or
 * NULL if none is wanted. */
const char *titles_select_whole(const db *db, sql_writer *sql, const query_keywords *wanted);

/* Gives a SELECT of the rows that have all the wanted title words, for CQL_AND, or any of them, for
 * CQL_OR; or NULL if there are none. */
const char *titles_select_words(const db *db, sql_writer *sql, const query_keywords *wanted,
                                cql_operator op);
