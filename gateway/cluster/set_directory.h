/* The directory in Redis by which a node finds a result set that another node has begun.
 *
 * It maps a key, such as a result set's id, to the name of a journal. This file does not interpret
 * the keys. All functions do nothing while Redis is away, or if `redis` is NULL. */
#pragma once

#include "gateway/cluster/journal.h"

/* Makes the key lead to that journal's set at every node. If the journal is NULL or detached, other
 * nodes cannot continue the set, and the key is removed instead.
 *
 * The key expires after `idle` without use. `id_lifetime` is 0 unless the key is a set's id, which
 * expires after that time instead. */
void set_directory_put(redis *redis, const char *key, const journal *journal, milliseconds idle,
                       milliseconds id_lifetime);

void set_directory_remove(redis *redis, const char *key);

/* Records that a client's query has been served a page from that journal's set. If its last page,
 * at any node, came from a set with another fingerprint, `mixed_key` is put in the directory for as
 * long as the client may still be reading that other set. The journal may be NULL. */
void set_directory_note_page(redis *redis, const journal *journal, const char *client_query,
                             const char *fingerprint, const char *mixed_key, milliseconds idle);

/* What a key leads to. */
typedef struct {
    const char *journal_name;
    journal_header header;
    milliseconds age;         /* the time since the search began */
    milliseconds id_lifetime; /* 0 unless the key is an id */
} shared_set;

/* Looks up the keys, which counts as using those that are ids. Calls `done` later, with values for
 * set_directory_result(). Returns NULL, and calls nothing, if Redis is away. */
redis_call *set_directory_look_up(redis *redis, const GPtrArray *keys, redis_fn *done,
                                  void *context);

/* Reads the result for the key at `index`. Returns false if the key leads nowhere. `found` points
 * into `values`. */
bool set_directory_result(const GPtrArray *values, size_t index, shared_set *found);
