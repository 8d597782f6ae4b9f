/* Recognising, by their provenance, the records that a store has already: its own that come back
 * from another store, and those that reach it in more than one way. */
#pragma once

#include "ingest/harvest/intake.h"

/* A harvested record, or the news that it is deleted. */
typedef struct {
    const intake *intake;
    arena *arena;
    item_key key;
    const char *provenance; /* see provenance.h; it always has a root */
    record *record;         /* NULL if it is deleted */
} arrival;

/* Whether it has been harvested from this store, directly or not. */
bool copies_is_own(const arrival *arrival, bool *is_own, GError **error);

/* Of two copies, the store keeps the one that has passed through fewer stores, or else the one that
 * it had first. This deletes those that give way to the arrival, or says that it must give way. */
bool copies_resolve(const arrival *arrival, bool *gives_way, GError **error);
