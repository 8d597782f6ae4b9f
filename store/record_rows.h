/* A record's own rows: its bytes in `records`, and its part of the index in `filing`, `kinds`,
 * `facets`, `words` and `postings`. items.h adds the item under which it is published. */
#pragma once

#include "records/index_words.h"
#include "records/sorting.h"
#include "store/loading.h"
#include "store/word_rows.h"

#define AUTHORITY_SET "kind-authority"
#define HOLDINGS_SET "kind-holdings"

/* Everything that a store derives from a record. The texts are in the record's arena. */
struct indexed_record {
    record *record;
    gint64 digest;
    record_kind kind;
    bool has_chosen_id; /* It has its id from the field that the user has named, or is not MARC. */
    const char *control_number; /* For a holdings record, it is that of its book. It may be NULL. */
    const char *facets;
    word_row words;
    bool has_date;
    date_span date;
    filing filing;
    const char *genre_set; /* The set for its kind of work, such as "kind-book". */
};

/* `*id` is the number of the record to replace. If it is 0, it becomes that of a new record. */
bool record_rows_put(store *store, const indexed_record *indexed, gint64 *id, GError **error);
bool record_rows_delete(store *store, gint64 id, GError **error);

/* Writes only the rows of the index, which must not be there yet. */
bool record_rows_index(store *store, const indexed_record *indexed, gint64 id, GError **error);

/* Collects the words of a full text. See vocabulary_add_text(). */
void store_indexer_add_text(store_indexer *indexer, const char *text, const char *language);

/* Makes the indexer take ids from the store's `id_field`, when that has changed. */
void store_indexer_use_id_field(store_indexer *indexer, const store *store);

/* Gives what a loaded MARC record has in that field; or NULL. */
const char *record_chosen_id(const store_indexer *indexer, record *record);

gint64 original_digest(const record_original *original);

/* The functions below read the current row of a SELECT that begins with these columns. */
#define ORIGINAL_COLUMNS "format, charset, data, records.origin, own_id, digest"
#define ORIGINAL_COLUMNS_AS_NULL "NULL, NULL, NULL, NULL, NULL, NULL"
enum { ORIGINAL_COLUMN_COUNT = 6 };

/* Whether the bytes still have the digest that they were stored with. */
bool original_is_intact(db *db);

/* The caller clears the result. If the bytes are not intact, it is empty and the statement fails.
 */
record_original original_in_row(db *db);

/* Parses what original_in_row() gives. */
record *record_in_row(db *db, GError **error);
