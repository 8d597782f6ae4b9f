/* Recognising an origin that the store has harvested under another address or name.
 *
 * Only a harvest that is no longer in the config can have moved. Equal identifiers prove nothing,
 * since two repositories may both count from 1; they must also stand for the same records. */
#pragma once

#include "ingest/harvest/intake.h"

/* Takes over the records of each such harvest, and then sets `*has_any`, unless that is NULL. It
 * goes by what the store holds of both, and by the page, unless that is NULL, which has yet to be
 * stored. */
bool move_detect(const intake *intake, const harvest_page *page, bool *has_any, GError **error);

/* Call it before a page is stored. A record that was taken over, and that the page would overwrite
 * with a different one, goes back to its former harvest, so that the store keeps both. */
bool move_check_successors(const intake *intake, const harvest_page *page, GError **error);
