/* The changes to a store's posting lists, while they wait in memory to be saved. */
#pragma once

#include "store/word_places.h"

typedef struct noted_postings noted_postings;
noted_postings *noted_postings_new(void);
void noted_postings_free(noted_postings *noted);

typedef enum { ROW_ADDED, ROW_REMOVED } row_change;

/* Notes all the words of one row, for which there is a reader for each field that has any, in the
 * order of the fields. Remove a row before it is added again. */
void noted_postings_add(noted_postings *noted, row_change change, gint64 row,
                        const word_reader *fields, size_t count);

size_t noted_postings_memory(const noted_postings *noted);

/* Gives one list's noted_terms, in the order of their words. */
typedef struct noted_term noted_term;
GPtrArray *noted_postings_terms(const noted_postings *noted, term_list list);

/* Call it for each of the terms in turn. It has the processor fetch those that come soon after. */
void noted_terms_prefetch(const GPtrArray *terms, size_t next);

/* The word lacks its list's prefix. */
const char *noted_term_word(const noted_term *term);

/* The fields in which the word has been added, apart from FIELD_KEYS. */
cql_fields noted_term_fields(const noted_term *term);

/* A posting that is to be in the list, in the place of any that its row has. */
typedef struct {
    guint32 row;
    guint32 length; /* That of the places. If it is 0, the row is to have no posting. */
    const char *places;
} posting_change;

/* Appends the posting_changes that all the notes come to, in the order of their rows. */
void noted_term_changes(const noted_term *term, GArray *changes);
