/* Tells a client how its sources have fared, in the parts of a reply that are no diagnostic. ZOOM
 * takes any diagnostic for a failure, and then fetches no records. Version 2 has no such parts, so
 * its clients get NULL. */
#pragma once

#include "gateway/frontends/z3950/diagnostics.h"

/* A SearchResult-1 report with an entry for each source: its name, its count, and what is missing
 * from it. `note` is a further entry about the query itself, or NULL. */
Z_OtherInformation *z_shortfall_by_source(const z_writer *writer, const result_page *page,
                                          const char *note);

/* `text` is what result_page_shortfall() has given. If that is NULL, so is the result. */
Z_OtherInformation *z_shortfall_as_text(const z_writer *writer, const char *text);
