/* The full-text index of a store in PostgreSQL, which does what FTS5 does in SQLite. PostgreSQL's
 * own index knows neither a word's field nor its position, so it must read every record that has a
 * phrase's words.
 *
 * A table of text, such as `words`, has its index in a table such as `words_postings`. A row there
 * has a `term`, a piece of its `list` (see posting_list.h), and the `first` row in that piece. The
 * pieces are short, so that a change to one record rewrites little. */
#pragma once

#include "cql/sql/condition.h"
#include "db/db.h"

/* The index has only the first LONGEST_POSTED bytes of a word. A word that is cut short is also
 * listed under LONG_WORDS. */
enum { LONGEST_POSTED = 200 };
#define LONG_WORDS "*"

/* ---- Writing ---- */

/* Collects the changes to one table's index in memory, during one transaction. */
typedef struct postings_writer postings_writer;

/* Make it before the transaction's first change to the table. */
postings_writer *postings_writer_new(db *db, const char *table, GError **error);
void postings_writer_free(postings_writer *writer);

typedef enum { ROW_ADDED, ROW_REMOVED } row_change;

/* Notes the words of one of the row's fields, in the form that cql/sql/pattern.h describes. Give
 * the fields in ascending order, and remove a row before adding it again. */
void postings_note(postings_writer *writer, row_change change, gint64 row, cql_field field,
                   const char *text);

/* These write the changes. Call them only between rows, and the second before the commit. */
bool postings_save_if_full(postings_writer *writer, GError **error);
bool postings_save(postings_writer *writer, GError **error);

/* ---- Searching ----
 *
 * These give the numbers of rows, as gint64 in ascending order. */

/* Finds the rows that have the word, in any field. It may end with MASK_ANY. */
GArray *postings_find_word(db *db, const char *table, const char *word, GError **error);

/* Whether the index is any help for a TEST_WORDS, and whether it finds exactly the matches. */
bool postings_narrow(const condition *test);
bool postings_decide(const condition *test);

/* Finds the rows of `words` that may match a test that the index narrows. */
GArray *postings_find(db *db, const condition *test, GError **error);
