/* Compares descriptions, and works out what to store when a document is described again, so that
 * its URNs and the corrections that someone has made are not lost. */
#pragma once

#include "records/dc/dc.h"

/* Whether their titles are equal when folded, or both have none. Suggested titles do not count. */
bool descriptions_share_title(const dc_record *one, const dc_record *other);

/* Whether a value of the element has that text, ignoring ASCII case. */
bool description_has_text(const dc_record *dc, dc_element element, const char *text);

bool descriptions_share_urn(const dc_record *one, const dc_record *other);

/* Whether the description has that SHA-256, which may be NULL. */
bool description_has_checksum(const dc_record *dc, const char *sha256);

/* Returns the values of `other` that `dc` lacks in any spelling that description_check() makes the
 * same. */
dc_record *description_lacking(const dc_record *dc, const dc_record *other);

void description_add_all(dc_record *dc, const dc_record *more);

/* Returns a copy without the checksums and the size. */
dc_record *description_without_checksums(const dc_record *dc);

dc_record *description_without_urns(const dc_record *dc);

/* Adds each URN of `earlier` that `dc` has neither as an identifier nor as a relation. Returns one
 * that it has added, or NULL. */
const char *description_keep_urns(dc_record *dc, const dc_record *earlier);

/* Returns `fresh` with the URNs of `earlier`. But if `earlier` has been corrected by hand, returns
 * that, with the checksums, size and address of `fresh`. All three are in one arena. */
dc_record *description_update(const dc_record *earlier, bool is_corrected, const dc_record *fresh);
