/* What a store's handle holds. Only the files of this folder may look inside. */
#pragma once

#include "records/store_words.h"
#include "store/key_filter.h"
#include "store/loading.h"
#include "store/postings.h"

struct store {
    db *db;
    bool knows_of_texts; /* This transaction has set `has_texts`. */
    bool has_texts;
    struct cached_state *cached; /* See store_use_cache(). It may be NULL. */

    /* The remaining fields are set only in a store that is open for writing. */
    arena *arena;
    const char *label;
    const char *id_field; /* The field that loaded records have their ids from, or "". */
    const local_rules *rules;
    const char *index_stamp; /* It changes whenever the index is rebuilt. */
    bool is_rebuilt;
    bool has_small_cache;
    gint64 last_id;     /* The highest record number that has been given out. */
    gint64 last_change; /* The highest change number that has been given out. */
    gint64 last_id_at_opening;
    gint64 last_change_at_begin;
    store_indexer *indexer; /* For harvested and described records. A load brings its own. */
    postings_writer *postings;
    key_filter keys;
};

/* Does the first half of store_open(). Before it commits, the caller must call index_prepare(), and
 * have the index rebuilt if `*has_migrated`. */
store *store_open_unindexed(db_address address, db_limit limit, bool *has_migrated, GError **error);
