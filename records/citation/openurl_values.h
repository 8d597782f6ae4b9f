/* Makes a citation from the values in an OpenURL, which openurl_reader.c has decoded. */
#pragma once

#include "records/citation/citation.h"

/* Returns all the values of a key, with line breaks between them, or NULL. The key is in lower
 * case. */
typedef const char *openurl_value_fn(void *context, const char *key);

citation citation_from_values(arena *arena, openurl_value_fn *look_up, void *context);
