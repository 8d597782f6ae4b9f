/* Folding backwards: which characters of unfolded text a letter of a token can have come from. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    FROM_ALONE,  /* a character that folds to just that letter, such as Č for c */
    FROM_JOINED, /* to several letters of one token, such as ß for s */
    FROM_SPLIT,  /* to letters and the end of a token, such as ½ for 2 */
    FROM_KINDS,
} unfold_kind;

/* Works out the tables, which the first use would otherwise wait for. All of this is thread-safe.
 */
void unfold_prepare(void);

/* The characters other than the letter itself, as UTF-8. */
const char *unfold(gunichar letter, unfold_kind kind);

/* Whether some character gives both letters, side by side. */
bool unfold_joins(gunichar first, gunichar second);
