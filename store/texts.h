/* The full text of a record's document. The table `texts` has it as it was given. `text_words`,
 * which is part of the index, has it folded, and `postings` lists those words under TEXT_PREFIX.
 * All three are apart from the record's own rows, so a search of a title never reads them. */
#pragma once

#include "cql/keywords.h"
#include "store/store.h"

/* Deletes the record's text, if it has one. */
bool texts_delete(store *store, gint64 record, GError **error);

/* Writes the index of the record's text, if it has one. The record's own must be there already. */
bool texts_index(store *store, gint64 record, GError **error);

/* Gives the snippet for the passage that begins at that position. The caller frees it. */
char *texts_snippet(store *store, gint64 record, guint32 position, const query_keywords *wanted,
                    GError **error);
