/* A harvest's records that its latest run has neither put nor kept. */
#pragma once

#include "store/harvests.h"
#include "store/writer.h"

typedef struct {
    const char *set; /* NULL for all of the harvest's records */
    gint64 held;
    gint64 absent; /* of those */
} absent_count;

bool absent_count_all(db *db, const harvest_state *harvest, absent_count *count, GError **error);

/* An absent_count for each set; or NULL. The names are in the arena. */
GArray *absent_count_by_set(db *db, arena *arena, const harvest_state *harvest, GError **error);

/* Adds their number to `*count`. */
bool absent_delete(store_writer *writer, const harvest_state *harvest, size_t *count,
                   GError **error);
