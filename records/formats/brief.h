/* Cuts a record down to what tells one item from another in a list. */
#pragma once

#include "records/record.h"

/* Changes the record in place, in every view that it has. */
void record_make_brief(record *record);
