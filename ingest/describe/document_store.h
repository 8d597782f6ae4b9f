/* Saves descriptions of documents in a store, and decides what happens when a document is described
 * again. Each function opens the store by itself, and blocks. */
#pragma once

#include "records/dc/dc.h"
#include "store/describing.h"

/* If an earlier description of the same work is stored, this gives the fresh one with that one's
 * URNs and with all that a person has corrected. Otherwise it gives the fresh one as it is. */
dc_record *document_store_recall(db_address address, dc_record *fresh, const document_key *key,
                                 GError **error);

/* Saves what document_store_recall() would now give, with the URNs of `with_urns` and without its
 * suggested values. If the location now holds another work, the earlier description is replaced
 * only if it has no URN and no corrections. Otherwise it stays, without a location.
 * `text` is its full text. For NULL, a saved text stays only if the document has not changed, or is
 * crawled. */
bool document_store_save(db_address address, dc_record *fresh, const dc_record *with_urns,
                         const document_key *key, const char *text, GError **error);

/* Deletes the description of the document at that location. One that has also been crawled only
 * loses the location. */
bool document_store_remove(db_address address, const char *location, GError **error);

/* Creates the store, if it is not there and can be. */
void document_store_prepare(db_address address);

/* Gives an array with a stored_document for each description, whose texts are in the arena. */
GArray *document_store_list(db_address address, arena *arena, GError **error);
