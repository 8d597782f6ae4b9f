/* Ids collide: two catalogues both count from 1. So an id alone does not let one record take
 * another's place. */
#pragma once

#include "records/record.h"

/* Whether two records that have the same id describe the same thing. */
bool record_revises(record *newer, record *older);
