/* Finding the places of a keyword's forms in the index, for ranking. */
#pragma once

#include "records/ranking/score.h"
#include "store/postings.h"
#include "store/store.h"

typedef struct {
    store *store;
    record_kind kind;
    GHashTable *languages; /* It has an id_bitmap of the records in each that has been needed. */
} place_finder;

void place_finder_clear(place_finder *finder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(place_finder, place_finder_clear)

/* Gives an array of found_place, in ascending order. It sets the request's `form` and `allowed`. */
GArray *place_finder_find(place_finder *self, const query_keyword *word, place_request *request,
                          GError **error);

/* Goes through one keyword's places, a record at a time. */
typedef struct {
    const GArray *all;
    guint next;
    GArray *of_record; /* Its items are keyword_places. */
} place_reader;

/* Call it for the rows in ascending order. The result lasts until the next call. */
keyword_places place_reader_read(place_reader *reader, gint64 row);
