/* The items of RSS 1.0, RSS 2.0 and Atom feeds, with their DC and PRISM fields, as DC records. */
#pragma once

#include "records/record.h"

bool feed_is(const xmlDoc *document);

typedef struct {
    GPtrArray *items;  /* their elements, oldest first */
    xmlNode *channel;  /* a copy of what it says of itself */
    GHashTable *links; /* how many items have each */
} feed;

/* The document outlives it. Links are relative to the document's URL. */
feed feed_of(const xmlDoc *document);
void feed_clear(feed *feed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(feed, feed_clear)

/* `*id`, which belongs to the record, stays the same when the feed is read again. NULL if the item
 * says nothing. */
record *feed_read_item(const feed *feed, xmlNode *item, const char **id);
