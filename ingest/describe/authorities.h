/* Suggests subjects and names from SKOS and MARC authority files. The list never changes once it is
 * loaded, so any thread may use it. */
#pragma once

#include "ingest/settings.h"

#include <glib.h>
#include <stdbool.h>

typedef struct authorities authorities;

authorities *authorities_load(const describing_settings *settings, GError **error);
void authorities_free(authorities *authorities);

/* Adds headings until there are `most`. A heading fits if each typed word begins a word in one of
 * its forms: "twa mar" finds "Twain, Mark". */
void authorities_suggest(const authorities *authorities, const char *typed, bool only_names,
                         size_t most, GPtrArray *headings);
