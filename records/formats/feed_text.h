/* Reads the texts, links, dates and names in feeds, which often do not follow their standards. */
#pragma once

#include "base/xml/reader.h"

/* Returns an element's text on one line, without any HTML. Returns NULL if it has none, or if the
 * element is NULL. */
const char *feed_text(arena *arena, const xmlNode *element);

/* Returns the absolute address that a link element gives in an attribute or as its text, or
 * NULL. */
const char *feed_link(arena *arena, const xmlNode *element);

/* Returns the day as YYYY-MM-DD, in the feed's own time zone: "Tue, 5 Mar 2024 23:30 -0500" gives
 * "2024-03-05". ISO 8601 is understood too. Any other text, or NULL, is returned as it is. */
const char *feed_day(arena *arena, const char *text);

/* Splits a text into the names that it lists. The result ends with NULL. `text` must not be
 * NULL. */
const char **feed_names(arena *arena, const char *text);
