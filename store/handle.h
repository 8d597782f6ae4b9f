/* What a store's handle holds. Only the files of this folder may look inside. */
#pragma once

#include "store/store.h"

struct store {
    db *db;

    /* The remaining fields are set only in a store that is open for writing. */
    gint64 last_id;     /* The highest record number that has been given out. */
    gint64 last_change; /* The highest change number that has been given out. */
    gint64 last_id_at_opening;
    gint64 last_change_at_begin;
    store_indexer *indexer; /* For harvested and described records. A load brings its own. */
    char *insert_words;     /* The statement for a row of `words`, once it has been needed. */

    /* The file that is being loaded has given every record whose number is above
     * `last_id_before_file`, and the older ones whose numbers are in `seen_in_file`. */
    gint64 last_id_before_file;
    GHashTable *seen_in_file;
};
