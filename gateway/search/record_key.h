/* What a record is known by when a source gives it again, and the keys of a source's positions. */

#pragma once

#include "records/record.h"

enum { RECORD_ID_SIZE = 16 };

typedef struct {
    guint8
        id[RECORD_ID_SIZE]; /* from the SHA-256 of its id, or of its description if it has none */
    guint64 description;    /* tells apart the records of a catalogue that has given them one id */
} record_key;

record_key record_key_of(record *record);

/* For hash tables. */
guint record_key_hash(const void *key);
gboolean record_key_equal(const void *a, const void *b);

/* Whether `found` is the `known` record, though it may have been corrected since. The id
 * alone decides unless the `previous` record, which may be NULL, has it too. */
bool record_key_matches(const record_key *known, const record_key *previous,
                        const record_key *found);

typedef struct key_table key_table;

key_table *key_table_new(void);
void key_table_free(key_table *table);
size_t key_table_memory(const key_table *table);

/* A position's key is put once, and is NULL until then. */
void key_table_put(key_table *table, size_t position, const record_key *key);
const record_key *key_table_at(const key_table *table, size_t position);

/* A position that has it, or 0. The first call takes time in proportion to the table. */
size_t key_table_find(key_table *table, const record_key *key);
