/* Reads OpenURL 0.1 and the key/value form of Z39.88-2004, also where a sender mixes the two. A key
 * with an empty value counts as absent, and an unknown key is ignored. */
#pragma once

#include "records/citation/citation.h"

/* Returns an array with a citation for each item that the query describes. It has at least one, and
 * no more than `most`. Their texts are clean, and are in the arena. */
GArray *openurl_read(arena *arena, const char *query, size_t length, size_t most);
