/* The table `titles` is a second, small index, of titles alone, by which hits are ranked. A row's
 * number holds both the record's number and the length of its title, so that a search gives both
 * without reading any row. */
#pragma once

#include "cql/keywords.h"
#include "records/index_words.h"
#include "store/word_tables.h"

/* Record 7, with a title of 20 characters, has the row 7 * ROWIDS_PER_RECORD + 20. */
enum { ROWIDS_PER_RECORD = 256 };

#define TITLE_FIELDS (FIELD_BIT(TITLE) | FIELD_BIT(UNIFORM_TITLE))

/* Gives what titles_put() takes as `tokens`. It needs no database. */
const char *titles_tokens(arena *arena, const record_words *words);

/* `title` is the one that the record is filed under, or NULL. */
bool titles_put(word_tables *tables, gint64 id, const char *title, const char *tokens,
                GError **error);
bool titles_delete(word_tables *tables, gint64 id, GError **error);

/* Gives the set of the rows that have one of the wanted titles as a whole. */
GArray *titles_find_whole(db *db, const query_keywords *wanted, GError **error);

/* Gives the set of the rows that have all the wanted title words, for CQL_AND, or any of them, for
 * CQL_OR. It is empty if there are no such words. */
GArray *titles_find_words(db *db, const query_keywords *wanted, cql_operator op, GError **error);
