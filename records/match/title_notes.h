/* Recognises the notes that indexers add to the title of an article, and the words that mark a
 * response to an article, such as an erratum, a comment or a reply. */
#pragma once

#include <stdbool.h>

/* Removes notes such as "[Erratum appears in …]" and "(poster abstract)". A note such as
 * "[Erratum for …]" stays, because it says that this item is the erratum. */
void title_notes_drop(char *title);

/* Whether one title is that of an erratum, a retraction, a comment or a reply, and the other is not
 * of the same kind. Both are word lists. */
bool title_notes_responses_differ(const char *a, const char *b);

/* Whether a word list is surely the title of a response. "Response to Doe" is, but
 * "The immune response" is not. This is for titles in two languages, whose words cannot be counted
 * against each other. */
bool title_notes_is_clear_response(const char *words);
