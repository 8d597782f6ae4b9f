/* Finds which characters can have folded to a letter, such as Č and ç for c. It lets a pattern for
 * a folded word search text that is not folded, as in an SQL table. All of this is thread-safe. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    FROM_ALONE,  /* a character that folds to just that letter, such as Č for c */
    FROM_JOINED, /* to several letters of one token, such as ß for s */
    FROM_SPLIT,  /* to letters and the end of a token, such as ½ for 2 */
    UNFOLD_KIND_COUNT,
} unfold_kind;

/* Builds the tables now, which the first use would otherwise wait for. */
void unfold_prepare(void);

/* Returns the characters that fold to the letter in that way, apart from itself, as one string. */
const char *unfold(gunichar letter, unfold_kind kind);

/* Whether some character folds to both letters side by side, as æ does to a and e. */
bool unfold_joins(gunichar first, gunichar second);
