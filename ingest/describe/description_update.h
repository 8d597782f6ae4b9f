/* Works out what to store when a document is described again, so that its URNs and the corrections
 * that someone has made are not lost. */
#pragma once

#include "records/dc/dc.h"

/* Whether their titles are equal when folded, or both have none. Suggested titles do not count. */
bool descriptions_share_title(const dc_record *one, const dc_record *other);

/* Returns `fresh` with the URNs of `earlier`. But if `earlier` has been corrected by hand, returns
 * that, with the checksums, size and address of `fresh`. All three are in one arena. */
dc_record *description_update(const dc_record *earlier, bool is_corrected, const dc_record *fresh);
