/* Decides whether an incoming record is another version of a stored record that has the same id.
 * The id alone does not show that, because two catalogues may both number their records from 1. */
#pragma once

#include "records/record.h"

/* Whether the record is a notice of deletion, with "d" as the status in its leader. */
bool record_is_deletion(record *record);

/* Whether a notice of deletion is meant for `stored`, which has the same id. A notice with a title
 * must be a later revision of it. A notice without one must not be older, and must name the same
 * agency or none. */
bool record_deletes(record *deletion, record *stored);

/* Returns the 003 in lower case, or "". Records from two different agencies are unrelated, even if
 * they have the same id. */
const char *record_agency(record *record);

/* Whether both name the same agency in their 003, and have different times in their 005. */
bool record_is_other_version(record *one, record *other);

/* Whether their 005s show that the first was changed earlier. */
bool record_is_older(record *one, record *other);

/* Whether the incoming record describes the same thing as a stored one with the same id.
 * `*is_likeliest` becomes true if their whole descriptions agree, so that no other stored record
 * need be looked at. */
bool record_is_revision(record *incoming, record *stored, bool *is_likeliest);
