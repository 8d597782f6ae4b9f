/* What the values of an OpenURL's description mean. */
#pragma once

#include "records/citation/citation.h"

/* Gives the values of a key in lower case, with a line break between them; or NULL. */
typedef const char *openurl_value_fn(void *context, const char *key);

citation citation_from_values(arena *arena, openurl_value_fn *look_up, void *context);
