/* Reads and writes one description in an open store. document_store.h and draft_store.h decide
 * which one. */
#pragma once

#include "records/dc/dc.h"
#include "store/describing.h"

/* It is all zeros if there is no such description. */
typedef struct {
    stored_document document;
    dc_record *dc;
} stored_description;

/* Works like store_read(), but a store that is not there yet holds nothing. One that cannot be read
 * is an error, since it may hold URNs and corrections that must not be overwritten. */
bool stored_descriptions_look(db_address address, store_read_fn *read, void *context,
                              GError **error);

bool stored_description_read(store *store, arena *arena, const stored_document *document,
                             stored_description *found, GError **error);

bool stored_description_find(store *store, arena *arena, store_document_query query,
                             stored_description *found, GError **error);

/* Finds one that says just what `dc` says. */
bool stored_description_find_equal(store *store, const dc_record *dc, stored_description *found,
                                   GError **error);

/* Gives an array of each stored_description that shares a URN with `dc`. It uses the index. */
GArray *stored_descriptions_with_urns(store *store, const dc_record *dc, GError **error);

/* Saves it without its suggested values, as the record that `document` names, or as a new one whose
 * number it sets there. Where that has no id, the record is known by its first identifier. */
bool stored_description_put(store *store, const dc_record *dc, stored_document *document,
                            GError **error);
