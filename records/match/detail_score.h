/* Scores how much a record tells a reader. Of several duplicates, the one with the highest score is
 * shown. */
#pragma once

#include "records/record.h"

size_t record_detail_score(record *record);
