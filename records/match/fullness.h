/* How much a record tells a reader, for choosing among duplicates. */
#pragma once

#include "records/record.h"

size_t record_fullness(record *record);
