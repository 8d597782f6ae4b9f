/* Ids collide: two catalogues both count from 1. So an id alone does not let one record take
 * another's place. */
#pragma once

#include "records/record.h"

typedef enum {
    REVISION_NONE, /* they describe different things, or may */
    REVISION_LATER,
    REVISION_EARLIER,
} revision;

/* How a record stands to a stored one that has the same id. */
revision record_revision(record *incoming, record *stored);
