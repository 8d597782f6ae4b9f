/* The crosswalks convert between MARC 21 and Dublin Core. The result is in the same arena as the
 * record that it was made from. */
#pragma once

#include "records/dc/dc.h"
#include "records/marc/marc.h"

dc_record *crosswalk_to_dc(const marc_record *marc);

/* This is quicker, and may leave out the elements that have no bit in `elements`. */
dc_record *crosswalk_some_to_dc(const marc_record *marc, unsigned elements);

marc_record *crosswalk_to_marc(const dc_record *dc);
