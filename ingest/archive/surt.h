/* The keys under which web archives sort addresses. */
#pragma once

#include "base/arena.h"

/* Returns the key that pywb makes of an address, such as "org,example)/a?b=1&c=2" for
 * "https://www.example.org/A/?c=2&b=1". It has no spaces. Different addresses may share a key. */
const char *surt_key(arena *arena, const char *url);
