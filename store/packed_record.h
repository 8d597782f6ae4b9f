/* How a record's bytes are kept in `records.data`. This is part of the store's format.
 *
 * A packed record is the bytes FF 00, a letter, and then what base/compression.h gives. After the
 * letter B, that holds the record's bytes. After T, it holds a record in ISO 2709 whose directory
 * has only the tags, since the lengths and offsets follow from the fields. Anything else is a
 * record's bytes as they are, as in all rows that were written in format 1. */
#pragma once

#include "base/arena.h"
#include "db/db.h"

/* Gives the value for the column, in the arena. */
db_value packed_record_make(arena *arena, GBytes *record);

/* Gives the record's bytes, or NULL if the value is NULL. Whether they are damaged shows only in
 * their digest. */
GBytes *packed_record_read(db_value data);
