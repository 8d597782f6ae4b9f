/* Which of a store's described and crawled documents are under which heading of the thesaurus. The
 * directory's counts and the search for a heading both come from here, so they agree.
 *
 * It is kept in memory, since the thesaurus belongs to the config and not to the store. After a
 * change to the store, only the records that have changed are read again. */
#pragma once

#include "records/thesaurus/thesaurus.h"
#include "store/store.h"

/* It is of one moment, never changes, and is counted by reference. Any thread may use it. */
typedef struct subject_index subject_index;
void subject_index_unref(subject_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(subject_index, subject_index_unref)

/* How many documents are under the heading or any narrower one. */
size_t subject_index_count(const subject_index *index, heading_number heading);

/* Gives those documents as a store's hits. */
GArray *subject_index_records(const subject_index *index, heading_number heading);

/* Whether the store has no other records, and so is no catalogue. */
bool subject_index_is_whole_store(const subject_index *index);

/* It keeps a store's latest index. Any thread may use it. */
typedef struct subject_cache subject_cache;
subject_cache *subject_cache_new(const thesaurus *thesaurus);
void subject_cache_free(subject_cache *cache);

/* Gives the index of the store as the caller's transaction sees it. */
subject_index *subject_cache_read(subject_cache *cache, store *store, GError **error);
