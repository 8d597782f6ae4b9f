/* Keeps up the values that crawls are in charge of, in a description that a person may have
 * corrected: the addresses, the checksums, whether the document has gone, and its sites' subjects.
 */
#pragma once

#include "ingest/describe/stored_description.h"
#include "store/crawling.h"

/* Gives an array of the record's stored_address, which is empty for 0 or a store of format 1. */
GArray *crawled_description_addresses(store *store, arena *arena, gint64 record, GError **error);

/* Brings those values up to date in `stored->dc`, and saves it as stored_description_put() does.
 * `addresses` are the record's, in the store's order. If it has never had any, this only saves.
 * With `is_fresh`, the description has come from the document, and has none of the sites' subjects.
 */
bool crawled_description_put(store *store, stored_description *stored, const GArray *addresses,
                             bool is_fresh, GError **error);

/* Does the same with the addresses that the store has. */
bool crawled_description_save(store *store, stored_description *stored, bool is_fresh,
                              GError **error);

/* Adds the checksums and the size. */
void crawled_description_add_checksums(dc_record *dc, const address_content *content);
