/* A store's full-text index. It is srugate's own in both engines, since ranking needs each word's
 * field, position and field length, which neither FTS5 nor PostgreSQL's index gives without reading
 * the record.
 *
 * The table `words` has each record's text, and `postings` is the index of that. A row there has a
 * `term`, a piece of its `list` (see posting_list.h), and the `first` record in that piece. The
 * pieces are short, so that a change to one record rewrites little. `field_lengths` has the sum of
 * each field's lengths. */
#pragma once

#include "cql/keywords.h"
#include "cql/sql/condition.h"
#include "db/db.h"
#include "store/id_sets.h"
#include "store/posting_list.h"
#include "store/word_rows.h"

/* ---- Writing ---- */

/* Collects the changes to the index in memory, until they are saved. Freeing it saves nothing. */
typedef struct postings_writer postings_writer;
postings_writer *postings_writer_new(db *db);
void postings_writer_free(postings_writer *writer);

/* These change `words` and `terms` too. Delete a record before putting it again. */
bool postings_put(postings_writer *writer, gint64 row, const word_row *words, GError **error);
bool postings_delete(postings_writer *writer, gint64 row, GError **error);

/* These do the same for a record's full text, and change `text_words`. See texts.h. */
bool postings_put_text(postings_writer *writer, gint64 row, const char *words, db_value sections,
                       GError **error);
bool postings_delete_text(postings_writer *writer, gint64 row, GError **error);

/* Call it before each commit. */
bool postings_finish(postings_writer *writer, GError **error);

/* Fails with ERROR_DAMAGED unless `postings` lists exactly what `words` and `text_words` have. */
bool postings_verify(db *db, GError **error);

/* ---- Searching ---- */

/* Whether the index is any help for a TEST_WORDS, and whether it finds exactly the matches. */
bool postings_narrow(const condition *test);
bool postings_decide(const condition *test);

/* Gives the set of the rows of `words` that may match a test that the index narrows. */
GArray *postings_find(db *db, const condition *test, GError **error);

/* A place, packed into one number with its row, so that a phrase's next word is at the next number.
 * A field cannot have 2^26 words, nor a store 2^31 records. */
enum { FIELD_SHIFT = 26, ROW_SHIFT = 32 };

typedef struct {
    gint64 packed; /* It comes first, for compare_ids(). */
    guint32 extent;
    guint8 tokens;
    bool is_typed;
} found_place;

/* What ranking wants to know of a keyword's form. */
typedef struct {
    const keyword_form *form;
    cql_fields fields;
    const id_bitmap *allowed; /* Other rows are passed over, unless this is NULL. */
    const id_bitmap *hits;    /* The rows whose places are wanted. */
    cql_fields kept_fields;   /* The fields whose places are wanted. */
    size_t
        room; /* How many more places may be given. It falls, and ends at 0 if any are missing. */
    id_bitmap *having; /* Every row that has the form is added to it. */
} place_request;

/* Gives an array of found_place, in ascending order. Each is where the form begins. */
GArray *postings_find_places(db *db, place_request *request, GError **error);
