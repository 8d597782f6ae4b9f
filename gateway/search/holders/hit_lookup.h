/* Finds one record again by its source and id, with all its holders. It needs no result set, so it
 * works at any later time and on any node. */
#pragma once

#include "gateway/search/holders/holder_search.h"

/* `source` must be in the caller's view: see config_source(). The other holders are looked for as
 * by holder_search_begin(), unless the spec's database is NULL or does not merge duplicates.
 *
 * `done` is called later, unless the search is cancelled. Its page has the one hit. If there is no
 * such record, the page has no hit and no problem. If the source could not say, it has a problem.
 * Its reports are those of the source, and of any other that did not answer.
 *
 * Returns NULL and a diagnostic for an id that no query can hold. */
pending_search *hit_lookup_begin(const holder_search_spec *spec, const source_settings *source,
                                 const char *id, page_fn *done, void *context, diag **problem);
