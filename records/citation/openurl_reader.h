/* OpenURL 0.1 and the KEV form of Z39.88-2004, in the mixtures that senders make of them. An empty
 * value is absent, and a key that is not known is ignored. */
#pragma once

#include "records/citation/citation.h"

/* An array of citation, with one for each description and at least one. Their texts are clean, and
 * in the arena. */
GArray *openurl_read(arena *arena, const char *query, size_t length, size_t most);
