/* Recognising an origin that the store has harvested under another address or name.
 *
 * Only a harvest that is no longer in the config can have moved. Equal identifiers prove nothing,
 * since two repositories may both count from 1; they must also stand for the same records. */
#pragma once

#include "gateway/ingest/harvest/intake.h"

/* Takes over the records of each such harvest, and removes it from the intake's `others`. It goes
 * by what the store holds of both, and by the page, unless that is NULL, which has yet to be
 * stored. */
bool move_detect(const intake *intake, const harvest_page *page, GError **error);
