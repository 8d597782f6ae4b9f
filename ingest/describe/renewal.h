/* Two descriptions of what may be one document, from different times. */
#pragma once

#include "records/dc/dc.h"

/* Whether they have one title, or both have none. */
bool descriptions_share_title(const dc_record *one, const dc_record *other);

/* `fresh` with the URNs of `earlier`; or, if that is corrected, `earlier` with the checksums, size
 * and address of `fresh`. Both are in one arena. */
dc_record *description_renew(const dc_record *earlier, bool is_corrected, const dc_record *fresh);
