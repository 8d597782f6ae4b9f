/* Reads the items of RSS 1.0, RSS 2.0 and Atom feeds as Dublin Core records. It also uses the DC
 * and PRISM elements that journals add to their feeds. */
#pragma once

#include "records/record.h"

bool feed_is(const xmlDoc *document);

typedef struct {
    /* The items' elements, from the last in the feed to the first, which is oldest first. */
    GPtrArray *items;
    xmlNode *channel;  /* A copy of the channel's element, without the items. */
    GHashTable *links; /* For each link, how many items have it. */
} parsed_feed;

/* The document must outlive the result. Relative links are resolved against the document's URL. */
parsed_feed feed_of(const xmlDoc *document);
void feed_clear(parsed_feed *feed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(parsed_feed, feed_clear)

/* Returns NULL if the item is empty. `*id` belongs to the record, and stays the same when the feed
 * is read again. */
record *feed_read_item(const parsed_feed *feed, xmlNode *item, const char **id);
