/* A result set is found by keys, of which it may have many. A key leads to one set at a time.
 *
 *   key                     leads to the set                                  at other nodes too
 *   an id                   that the id was given out for                     yes
 *   a search's digest       that one caller last began for that search        no
 *   a journal's name        that is this node's copy of that shared set       no
 *   "list 0 DIGEST"         that first answered that list's name and query    yes
 *   "rerun 21 LIST"         in which that list went on from 21 after a loss   yes
 *   "begun 0 CLIENT"        that CLIENT last began to read                    yes
 *   "counted 0 CLIENT"      that last gave CLIENT a count without records     yes
 *   "next 21 CLIENT"        in which a page for CLIENT ended at position 20   yes
 *   "mixed 0 CLIENT"        (it only says that CLIENT has seen two lists)     yes
 *
 * CLIENT is the digest of one caller's query, which the code calls `client_query`. LIST is the
 * key of a list. The caller frees every text that these functions return. */
#pragma once

#include "gateway/search/search_plan.h"
#include "gateway/search/search_request.h"

/* Makes a key such as "next 21 CLIENT". */
char *set_key_of(const char *kind, size_t position, const char *client_query);

char *set_key_client_query(const search_plan *plan, const search_request *request);

/* The search's digest, which is the same for the requests that may share a new set. */
char *set_key_of_search(const search_plan *plan, const search_request *request);

/* The key of the list of works that the caller last began for the query. */
char *set_key_of_works(const search_plan *plan, const search_request *request);

/* It is NULL if the request names no list. */
char *set_key_of_list(const search_plan *plan, const search_request *request);
