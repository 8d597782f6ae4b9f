/* Guesses at a query's correction, for catalogues, whose words cannot all be read. They come from
 * the dictionaries, from the neighbours that a scan shows, and from the records that the query's
 * other words find. It does no I/O, and only one thread may use it at a time. */
#pragma once

#include "backends/source.h"
#include "cql/correction.h"

typedef struct correction_guesses correction_guesses;

/* `known` has words that are not to be doubted, and is read only during the call. The query must
 * have a word group, and outlive the result. */
correction_guesses *correction_guesses_new(const cql_query *query, GHashTable *known);
void correction_guesses_free(correction_guesses *guesses);

/* Decides which words to doubt. Call it first, and not on the loop. */
void correction_guesses_read_dictionaries(correction_guesses *guesses);

/* Gives the scan for the doubted word of that number, the most doubtful first; or NULL if there are
 * fewer. The caller frees it. */
cql_query *correction_guesses_scan(const correction_guesses *guesses, size_t number);

/* Takes one catalogue's answer to that scan, which is an array of scan_term. */
void correction_guesses_add_terms(correction_guesses *guesses, size_t number, const GArray *terms);

/* Whether any word is still doubted. */
bool correction_guesses_have_doubt(const correction_guesses *guesses);

/* Gives a query for the words that are not doubted, in the largest group that has a doubted one.
 * The caller frees it. It is NULL if there are no such words. Some word must be doubted. */
cql_query *correction_guesses_other_words(const correction_guesses *guesses);

/* Takes one of that query's hits. */
void correction_guesses_add_record(correction_guesses *guesses, record *record);

/* Gives the corrections, the likeliest first, in an array that the caller frees. With
 * `only_from_records`, those have been all the hits, so no other correction of that group of words
 * can find anything. */
GPtrArray *correction_guesses_list(correction_guesses *guesses, bool only_from_records);
