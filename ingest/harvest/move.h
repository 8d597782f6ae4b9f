/* Recognises an origin that the store has harvested under another address or name.
 *
 * Only a harvest that is no longer in the config can have moved. Equal identifiers prove nothing,
 * since two repositories may both count from 1; they must also stand for the same records. */
#pragma once

#include "ingest/harvest/harvest_context.h"

/* Takes over the records of each harvest that proves to be this origin under its old address, and
 * then sets
 * `*has_any`, unless that is NULL. It compares what the store holds of both. It also uses `page`,
 * which must not have been stored yet, and may be NULL. */
bool move_detect(const harvest_context *harvest, const harvest_page *page, bool *has_any,
                 GError **error);

/* Call it before a page is stored. A record that was taken over, and that the page would overwrite
 * with a different one, goes back to its former harvest, so that the store keeps both. */
bool move_check_successors(const harvest_context *harvest, const harvest_page *page,
                           GError **error);

/* Whether the origin has given few records, while the store has some from a harvest that is no
 * longer in the config. It may then be that origin's new address, where the records have yet to
 * arrive. */
bool move_may_be_unfinished(const harvest_context *harvest, bool *may_be, GError **error);
