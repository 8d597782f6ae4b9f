/* Reading what the full texts of some records have of a query's keywords. */
#pragma once

#include "records/ranking/text_score.h"
#include "store/keyword_places.h"

typedef struct text_reader text_reader;

/* Finds the places in the texts of the `hits`, and fills in the statistics of all texts. */
text_reader *text_reader_new(store *store, const query_keywords *wanted, const row_set *hits,
                             term_statistics *statistics, GError **error);
void text_reader_free(text_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(text_reader, text_reader_free)

/* Call it for the records in ascending order. `by_metadata` is as for store_rank(). */
text_evidence text_reader_read(text_reader *reader, gint64 record, const GArray *by_metadata);

/* Gives a snippet of the record's text that has the folded word, or else "". The caller frees it.
 */
char *text_around_word(store *store, gint64 record, const char *folded, GError **error);
