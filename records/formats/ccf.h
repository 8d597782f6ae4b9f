/* UNESCO's Common Communication Format. docs/records.md says how far its tags are known. */
#pragma once

#include "records/marc/marc.h"

marc_record *ccf_to_marc21(const marc_record *ccf);
