/* Makes a citation from the values in an OpenURL, which openurl_reader.c has decoded. */
#pragma once

#include "records/citation/openurl_item.h"

citation citation_from_values(arena *arena, openurl_value_fn *look_up, void *context);
