/* The key by which a record is recognised when its source gives it again, and a table of the keys
 * at a source's positions. These keys play no part in finding duplicates between sources. */

#pragma once

#include "records/record.h"

enum { RECORD_ID_SIZE = 16 };

typedef struct {
    /* The record's id, or its description if it has no id. A longer text is replaced by the start
     * of its SHA-256. */
    guint8 id[RECORD_ID_SIZE];
    /* A hash of its description, since some catalogues give several records the same id. */
    guint64 description;
} record_key;

/* The fields that are copies, by that map or the built-in one, do not count. */
record_key record_key_of(record *record, const holding_rule *map);

/* Makes the key differ from that of a record which has other copies and is otherwise the same, as
 * when a serial's copies fill several records. A loan does not change it. `holdings` may be NULL.
 */
void record_key_add_copies(record_key *key, const GArray *holdings);

/* For hash tables. */
guint record_key_hash(const void *key);
gboolean record_key_equal(const void *a, const void *b);

/* Whether `found` is the `known` record, which may have been edited since. The id alone decides,
 * unless the record before the known one has that id too. `previous` is its key, or NULL. */
bool record_key_matches(const record_key *known, const record_key *previous,
                        const record_key *found);

typedef struct key_table key_table;

key_table *key_table_new(void);
void key_table_free(key_table *table);
size_t key_table_memory(const key_table *table);

/* A position may be given a key only once. */
void key_table_put(key_table *table, size_t position, const record_key *key);

/* Returns NULL if the position has been given no key. */
const record_key *key_table_at(const key_table *table, size_t position);

/* Returns a position that has the key, or 0. The first call builds an index of the whole table. */
size_t key_table_find(key_table *table, const record_key *key);
