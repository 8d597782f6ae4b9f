/* Descriptions in a store, with where their documents are. That is not published. These block. */
#pragma once

#include "db/db.h"
#include "records/dc/dc.h"

/* What a stored description is found by again. Any of the three may be NULL. */
typedef struct {
    const char *location;
    const char *sha256;
    const char *draft; /* of the template; so it has been written or corrected by hand */
} document_store_mark;

/* The description that document_store_save() would meet under that mark; or NULL, with an error if
 * the store cannot be read. */
dc_record *document_store_find(db_address store, arena *arena, const document_store_mark *mark,
                               GError **error);

/* What a fresh description of a document becomes if an earlier one of the same work is stored: it
 * keeps that one's URNs, and all that was corrected by hand. */
dc_record *document_store_recall(db_address store, dc_record *fresh,
                                 const document_store_mark *mark, GError **error);

/* Suggestions are not saved. Where a location now holds another work, the earlier description gives
 * way only if it has no URN and no corrections. */
bool document_store_save(db_address store, const dc_record *dc, const document_store_mark *mark,
                         GError **error);

/* Deletes the description of the document at that location. */
bool document_store_remove(db_address store, const char *location, GError **error);

/* Creates the store, if it is not there and can be. */
void document_store_prepare(db_address store);

/* The marks of all that are there, whose texts are in the arena. */
GArray *document_store_list(db_address store, arena *arena, GError **error);
