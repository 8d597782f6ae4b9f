/* Saving changes to the table `postings`. The pieces that a change falls into are taken out of the
 * table, merged with the changes, and put back. */
#pragma once

#include "db/db.h"
#include "store/noted_postings.h"

typedef struct {
    db *db;
    gint64 last_saved; /* No stored piece has a later row. */
    /* Later rows are joined to each term's last piece. Otherwise a store that grows by small
     * transactions would have a piece for every posting. */
    bool joins_last_piece;
} piece_options;

/* `terms` is what noted_postings_terms() has given for that list. */
bool posting_pieces_save(piece_options options, term_list list, const GPtrArray *terms,
                         GError **error);
