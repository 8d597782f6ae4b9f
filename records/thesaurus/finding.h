/* Finds headings by what has been typed. A heading fits if each typed word begins a word in one of
 * its labels: "twa mar" finds "Twain, Mark". Those that begin with all that was typed come first.
 */
#pragma once

#include "records/thesaurus/thesaurus.h"

/* Adds preferred labels until there are `most`. Each is in the language of the label that fits. */
void thesaurus_suggest(const thesaurus *thesaurus, const char *typed, bool only_names, size_t most,
                       GPtrArray *labels);

/* Gives up to `most` listed headings, as an array of heading_numbers. */
GArray *thesaurus_find(const thesaurus *thesaurus, const char *typed, size_t most);

/* Gives the preferred label of the listed heading that a text is most likely a mistake for; or
 * NULL. It reads the whole thesaurus. */
const char *thesaurus_nearest(const thesaurus *thesaurus, const char *text);
