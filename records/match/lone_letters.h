/* The letters that stand alone in a title, as in "Vitamin A" or "in E major". Some of them are also
 * articles or conjunctions, and so are missing from its words. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* Each letter is joined to the word before it, and has a space before that: " vitamina". */
typedef struct {
    const char *all;
    const char *certain; /* each A that cannot be the article */
} lone_letters;

/* It takes a title whose signs have been spelt. */
lone_letters lone_letters_of(arena *arena, const char *title);

/* Whether they have different letters after one word. */
bool lone_letters_conflict(const lone_letters *a, const lone_letters *b);

/* Whether one lacks a letter that is certain in the other. */
bool lone_letters_are_lost(const lone_letters *a, const lone_letters *b);
