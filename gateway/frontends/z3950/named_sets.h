/* The result sets of one session, under the names that its client has given them.
 *
 * A named set is only a note of a search. Its hits are in the searcher's result set, which may
 * expire or be dropped. The note says enough to search again, and to tell whether the new list has
 * the same records at the positions that have been served. */
#pragma once

#include "gateway/search/result_page.h"

typedef struct {
    arena *arena;
    GList link;
    const char *name;
    const char *const *databases; /* their names, ending with NULL */
    const char *query;            /* see set_label */
    const sort_order *order;      /* or NULL */

    char id[SECRET_SIZE];
    size_t total;     /* as the last page gave it */
    size_t announced; /* the highest count that the client may have been told */
    char *shortfall;  /* what the last page said was missing; or NULL */

    size_t last_served; /* the highest position, or 0 */
    GArray *digests;    /* of the records at the first positions; 0 for one not served; or NULL */
} named_set;

/* It starts zeroed. */
typedef struct {
    GQueue queue; /* The set that was used longest ago is first. */
    size_t memory;
} named_sets;

void named_sets_clear(named_sets *sets);

/* Whether a new set may have that name. */
bool named_set_check_name(const char *name, diag **problem);

/* Finds a set and counts it as used, or gives NULL. */
named_set *named_sets_find(named_sets *sets, const char *name);

/* Notes the search that has given the page. The new set replaces any of that name, and the
 * arguments may point into that one. The oldest sets are dropped to leave no more than `most`. */
named_set *named_sets_add(named_sets *sets, const char *name, const char *const *databases,
                          const sort_order *order, const result_page *page, size_t most);

/* Returns whether there was such a set. */
bool named_sets_remove(named_sets *sets, const char *name);

/* It spares the newest, and returns false if there is no other. */
bool named_sets_drop_oldest(named_sets *sets);

/* Takes the id, the count and the shortfall from a page of the set's list. */
void named_sets_follow(named_sets *sets, named_set *set, const result_page *page);

/* Where the list ends for the client. Records that a source has failed to give keep their
 * positions, so that the failure does not look like the end. */
size_t named_set_end(const named_set *set);

/* `hit` may be NULL. */
void named_sets_note_served(named_sets *sets, named_set *set, size_t position, const hit *hit);

/* Whether a page from position 1 on has every served record at its position. */
bool named_set_agrees_with(const named_set *set, const result_page *page);

/* Whether so few positions have been served that a new list can be compared with them. */
bool named_set_can_be_compared(const named_set *set);
