/* Converts records in UNESCO's Common Communication Format to MARC 21. docs/records.md says which
 * of its tags are known. */
#pragma once

#include "records/marc/marc.h"

marc_record *ccf_to_marc21(const marc_record *ccf);
