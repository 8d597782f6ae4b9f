/* The sort keys of a list that the client has asked to have sorted. It checks that each source's
 * records fit into that order, and keeps the `lower_bound` of each source. */
#pragma once

#include "gateway/search/fetching/source_search.h"

typedef struct hit_sorter hit_sorter;

hit_sorter *hit_sorter_new(const source_query *asked);
void hit_sorter_free(hit_sorter *self);

/* Returns the record's key, which the caller frees; or NULL if the record is to be left out. */
char *hit_sorter_key(const hit_sorter *self, record *found);

/* Whether it leaves out records that lack a value. */
bool hit_sorter_omits_records(const hit_sorter *self);

/* Whether the source does not sort, and has yet to give all its records for sorting here. */
bool hit_sorter_needs_rest(const hit_sorter *self, const source_search *from);

/* Checks the source's received record of that index, and fails the source if it does not fit.
 * `last` is the key of the last hit that has a position, or NULL. Returns whether the source has
 * more to check. */
bool hit_sorter_check(const hit_sorter *self, source_search *from, guint i, const char *last);

/* These raise the source's lower bound. Call the first with each record that is taken and its key,
 * and the second when all the source's records of a round have been taken. */
void hit_sorter_note_record(const hit_sorter *self, source_search *from, record *found,
                            const char *key);
void hit_sorter_note_round(hit_sorter *self, source_search *from);
