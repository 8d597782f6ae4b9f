/* Where in a journal or book a part stands, from text such as "Roč. 22, č. 4 (2008), s. 365-377".
 */
#pragma once

#include "base/arena.h"

/* Each is NULL where the text does not give it. */
typedef struct {
    const char *volume;
    const char *issue;
    const char *first_page;
    const char *last_page;
    const char *year;
    size_t start; /* of the first of these in the text; 0 if there is none */
} enumeration;

enumeration enumeration_read(arena *arena, const char *text);
