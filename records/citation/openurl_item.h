/* One item of an OpenURL, while its citation is being made from the link's values. */
#pragma once

#include "records/citation/citation.h"

/* Returns all the values of a key, with line breaks between them, or NULL. The key is in lower
 * case. */
typedef const char *openurl_value_fn(void *context, const char *key);

typedef struct {
    arena *arena;
    openurl_value_fn *look_up;
    void *context;
    citation cited;
    const char *used_keys; /* Titles that have turned out to be identifiers, with spaces between. */
    /* The values of a whole reference that was pasted as a title; or NULL. */
    GHashTable *reference;
} openurl_item;

/* Returns all the values of the first of the keys that has any, one to a line; or NULL. The keys
 * have spaces between them. "rft.title" is tried before "title". */
const char *item_values(const openurl_item *self, const char *keys);

/* Returns the first of those values, or NULL if that is such as "n/a". */
const char *item_value(const openurl_item *self, const char *keys);

/* Does nothing if the citation has that part already, or if the text is NULL or empty. */
void item_set(openurl_item *self, citation_part part, const char *text);

/* Replaces full-width figures and all kinds of dash with ASCII. `text` may be NULL. */
const char *item_ascii_digits(const openurl_item *self, const char *text);
