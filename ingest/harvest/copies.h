/* Recognises, by their provenance, the records that a store has already: its own that come back
 * from another store, and those that reach it in more than one way. */
#pragma once

#include "ingest/harvest/harvest_context.h"
#include "store/harvesting.h"

/* A harvested record, or the news that it is deleted. */
typedef struct {
    const harvest_context *harvest;
    arena *arena;
    store_item_key key;
    const char
        *provenance; /* It is never NULL, and begins with the root: see store/harvesting.h. */
    record *record;  /* It is NULL for a deletion. */
} incoming_record;

/* Whether it has been harvested from this store, directly or not. */
bool copies_is_own(const incoming_record *incoming, bool *is_own, GError **error);

/* Of two copies, the store keeps the one that has passed through fewer stores, or else the one that
 * it had first. If that is a stored copy, this sets `*is_redundant`. Otherwise it deletes the
 * stored copies. */
bool copies_resolve(const incoming_record *incoming, bool *is_redundant, GError **error);
