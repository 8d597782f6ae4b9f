/* Finding the items that a store holds, to compare them with harvested records. */
#pragma once

#include "store/items.h"

/* Its texts are in the arena that it was read with. */
typedef struct {
    item_key key;           /* its `record` is 0 if it is deleted */
    const char *provenance; /* or NULL */
    gint64 digest;
    filing under;
} held_item;

/* Each appends to an array of held_item. The second finds those whose provenance begins with
 * `root`, and the last the harvest's most recently changed records. */
bool held_find_key(db *db, arena *arena, const item_key *key, GArray *found, GError **error);
bool held_find_root(db *db, arena *arena, const char *root, GArray *found, GError **error);
bool held_find_name(db *db, arena *arena, const char *name, GArray *found, GError **error);
bool held_find_latest(db *db, arena *arena, gint64 harvest, size_t most, GArray *found,
                      GError **error);
GArray *held_array_new(void);

bool held_any_provenance(db *db, bool *has_any, GError **error);

/* Whether both have the same title, and neither's creator or date contradicts the other's. */
bool held_agrees(const held_item *held, const filing *other);

/* Whether both have the same bytes, or agree in that way. */
bool held_is_same(const held_item *held, const held_item *other);
