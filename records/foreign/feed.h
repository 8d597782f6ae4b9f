/* The items of RSS 1.0, RSS 2.0 and Atom feeds, with their DC and PRISM fields, as DC records. */
#pragma once

#include "records/record.h"

bool feed_is(const xmlDoc *document);

/* Their elements, oldest first. The caller frees the array. */
GPtrArray *feed_items(const xmlDoc *document);

/* `*id`, which belongs to the record, stays the same when the feed is read again. NULL if the item
 * says nothing. */
record *feed_read_item(xmlNode *item, const char **id);
