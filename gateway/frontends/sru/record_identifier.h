/* A record's recordIdentifier, such as srugate:city:b77, names a source and the id there. A query
 * rec.identifier=srugate:city:b77 brings the hit back, with all its holders. */
#pragma once

#include "gateway/search/holders/hit_lookup.h"

/* Returns NULL if no holder's record has an id. It needs no escaping or quotes in CQL. */
const char *record_identifier_of(arena *arena, const hit *hit);

/* Whether any clause of the request's query has the identifier of a record in its database. */
bool record_identifier_is_sought(const search_request *request);

/* Answers such a request, as searcher_search() answers others. The arena and the spec's data must
 * outlive the search. */
pending_search *record_identifier_search(arena *arena, const holder_search_spec *spec,
                                         const search_request *request, page_fn *done,
                                         void *context, diag **problem);
