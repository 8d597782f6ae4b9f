/* Language codes. */
#pragma once

#include <stdbool.h>

/* The MARC code (ISO 639-2/B) for a two- or three-letter code or a tag such as "zh-Hans", as a
 * static string. NULL if `text` is none of these. */
const char *language_marc_code(const char *text);

/* For such a code: its tag for the web, such as "zh", and its name in English. NULL if it has none.
 * The caller frees the name. */
const char *language_tag(const char *code);
char *language_name(const char *code);

/* The tag of RFC 5646 for a code, for a tag in any spelling, or for a language's name in English or
 * in itself; or NULL. The caller frees it. */
char *language_tag_of(const char *text);

/* Whether the text is in Latin letters, and the language of that tag is not written so. */
bool language_is_romanised(const char *tag, const char *text);
