/* A store's full-text index. It is srugate's own in both engines, since ranking needs each word's
 * field, position and field length, which neither FTS5 nor PostgreSQL's index gives without reading
 * the record.
 *
 * The table `words` has each record's text, and `postings` is the index of that. A row there has a
 * `term`, a piece of its `list` (see posting_list.h), and the `first` record in that piece. The
 * pieces are short, so that a change to one record rewrites little. `field_lengths` has the sum of
 * each field's lengths. */
#pragma once

#include "db/db.h"
#include "store/id_sets.h"
#include "store/posting_list.h"
#include "store/word_rows.h"

/* Collects the changes to the index in memory, until they are saved. Freeing it saves nothing. */
typedef struct postings_writer postings_writer;
postings_writer *postings_writer_new(db *db);
void postings_writer_free(postings_writer *writer);

/* These change `words` and `terms` too. Delete a record before putting it again, and before
 * its row of `records` is deleted. See word_row_insert() for `original`. */
bool postings_put(postings_writer *writer, gint64 row, const word_row *words, GBytes *original,
                  GError **error);
bool postings_delete(postings_writer *writer, gint64 row, GError **error);

/* These do the same for a record's full text, and change `text_words`. See texts.h. */
bool postings_put_text(postings_writer *writer, gint64 row, const char *words, db_value sections,
                       GError **error);
bool postings_delete_text(postings_writer *writer, gint64 row, GError **error);

/* Call it before each commit. */
bool postings_finish(postings_writer *writer, GError **error);

/* Fails with ERROR_DAMAGED unless `postings` lists exactly what `words` and `text_words` have. */
bool postings_verify(db *db, GError **error);
