/* Descriptions in a store, with where their documents are. That is not published. These block. */
#pragma once

#include "backends/sql/db/db.h"
#include "records/dc.h"

typedef struct {
    const char *name;     /* a description that is saved under it again takes its place */
    const char *location; /* NULL where there is nothing to look at again */
    const char *sha256;
} shelf_mark;

/* Suggestions are not saved. The URNs of the one that it replaces are kept. */
bool shelf_save(db_address store, const dc_record *dc, const shelf_mark *mark, GError **error);

/* Creates the store, if it is not there and can be. */
void shelf_prepare(db_address store);

/* The marks of all that are there, whose texts are in the arena. */
GArray *shelf_list(db_address store, arena *arena, GError **error);

/* Adds the URNs of the description that is stored under that name, if there is one. */
void shelf_recall(db_address store, const char *name, dc_record *dc);
