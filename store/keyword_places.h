/* Finding the places of a keyword's forms in the index, for ranking. */
#pragma once

#include "records/ranking/score.h"
#include "store/postings_search.h"

/* Counts the store's rows that have any form of the keyword in those fields. */
bool keyword_count_rows(store *store, const query_keyword *word, cql_fields fields, double *count,
                        GError **error);

typedef struct {
    cql_fields fields;      /* Where the keyword is looked for. */
    const row_set *hits;    /* The rows whose places are wanted. */
    cql_fields kept_fields; /* The fields whose places are wanted. */
    size_t room;            /* See postings_find_places(). */
} place_request;

/* Gives an array of found_place, in ascending order. */
GArray *keyword_places_find(store *store, const query_keyword *word, place_request *request,
                            GError **error);

/* Goes through one keyword's places, a record at a time. */
typedef struct {
    const GArray *all;
    guint next;
    GArray *of_record; /* Its items are keyword_places. */
} place_reader;

/* Call it for the rows in ascending order. The result lasts until the next call. */
keyword_places place_reader_read(place_reader *reader, gint64 row);
