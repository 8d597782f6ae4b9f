/* Ids collide: two catalogues both count from 1. So an id alone does not let one record take
 * another's place. */
#pragma once

#include "records/record.h"

typedef enum {
    REVISION_NONE, /* they describe different things, or may */
    REVISION_LATER,
    REVISION_EARLIER,
} revision;

/* Whether it only says that a record is to be deleted; and whether that is `stored`, which has the
 * same id. */
bool record_is_deletion(record *record);
bool record_deletes(record *deletion, record *stored);

/* Its 003 in lower case, or "". Records whose agencies are both known and differ are unrelated. */
const char *record_agency(record *record);

/* Whether both are stamped by one agency, at different times. */
bool record_is_other_version(record *one, record *other);

/* How a record stands to a stored one that has the same id. `is_likeliest` tells whether their
 * whole descriptions bear that out, so that no other stored record need be looked at. */
revision record_revision(record *incoming, record *stored, bool *is_likeliest);
