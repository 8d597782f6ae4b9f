/* The letters that stand alone in a title, as in "Vitamin A" or "in E major". Some of them are also
 * articles or conjunctions, and so are missing from its words. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Both members are word lists, in which each letter is joined to the word before it: "Vitamin A"
 * gives " vitamina". */
typedef struct {
    const char *all;
    const char *certain; /* Each capital A that cannot be the English article. */
} lone_letters;

/* The title must have been through signs_spell(). */
lone_letters lone_letters_of(arena *arena, const char *title);

/* Whether the titles have different letters after the same word, as "hepatitis A" and "hepatitis E"
 * do. */
bool lone_letters_conflict(const lone_letters *a, const lone_letters *b);

/* Whether one title lacks a letter that is certain in the other, as with "vitamin deficiency" and
 * "vitamin A deficiency". */
bool lone_letters_are_lost(const lone_letters *a, const lone_letters *b);
