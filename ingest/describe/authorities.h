/* Subjects and names from SKOS and MARC authority files, to suggest. It never changes once made. */
#pragma once

#include "gateway/config/describing.h"

typedef struct authorities authorities;

authorities *authorities_load(const describing_settings *settings, GError **error);
void authorities_free(authorities *authorities);

/* Adds up to `most` headings, one of whose forms has a word that starts with each of those typed.
 */
void authorities_suggest(const authorities *authorities, const char *typed, bool only_names,
                         size_t most, GPtrArray *headings);
