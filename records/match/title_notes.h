/* What indexers add to a title, and the words that make it the title of a response to another. */
#pragma once

#include <stdbool.h>

/* Removes notes such as "[Erratum appears in …]" and "(poster abstract)". One that says that this
 * is itself the erratum stays. */
void title_notes_drop(char *title);

/* Whether one is an erratum, comment or reply, and the other is not of that kind. These take folded
 * words. The second is for titles in two languages, and ignores the likes of "immune response". */
bool title_notes_responses_differ(const char *a, const char *b);
bool title_notes_is_clear_response(const char *words);
