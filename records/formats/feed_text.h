/* The texts in feeds, as they are really written. Each function gives NULL for NULL. */
#pragma once

#include "base/xml/reader.h"

/* An element's text on one line, without any HTML; NULL if it has none. */
const char *feed_text(arena *arena, const xmlNode *element);

/* The absolute address that a link element gives, in an attribute or as its text. */
const char *feed_link(arena *arena, const xmlNode *element);

/* YYYY-MM-DD, in the writer's own time zone, for a date as mail or ISO 8601 has it; else the text.
 */
const char *feed_day(arena *arena, const char *text);

/* The names in a list of them, and then NULL. `text` is not NULL. */
const char **feed_names(arena *arena, const char *text);
