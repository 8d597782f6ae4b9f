/* Finds the volume, issue, pages and year in a text such as "Vol. 22, no. 4 (2008), p. 365-377".
 * Librarians call those its enumeration. */
#pragma once

#include "base/arena.h"

/* A text is NULL if it was not found. */
typedef struct {
    const char *volume;
    const char *issue;
    const char *first_page;
    const char *last_page;
    const char *year;
    size_t start; /* The offset of the first of them in the text, or 0 if none was found. */
} enumeration;

enumeration enumeration_read(arena *arena, const char *text);
