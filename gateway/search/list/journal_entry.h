/* One round of a hit list as the bytes of a journal's entry: for each source, the state of its
 * search and the records that it has received.
 *
 * Only the same version of srugate ever reads an entry, because the version and the format below
 * are part of a plan's scope. `sources` is an array of source_search, none of which is fetching. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Change this whenever the layout changes, so that two builds of one version do not mix either. */
#define JOURNAL_ENTRY_FORMAT "9"

/* Without `with_records`, the entry holds only the records' keys. That is enough for a sparse tail,
 * which fetches a record again when it is needed. */
GBytes *journal_entry_write(const GPtrArray *sources, bool with_records);

/* Puts the sources in the state that they had at the node that wrote the entry. */
void journal_entry_restore(GBytes *bytes, const GPtrArray *sources);
