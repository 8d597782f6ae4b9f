/* Titles and names as they are compared: folded, and without what cataloguers vary. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *words;   /* each with a space before it, and no articles or conjunctions */
    const char *letters; /* the same without spaces, since people divide words differently */
    const char *marks;   /* its numbers and single letters, which tell one part from another */
    size_t main_length;  /* how many of the letters come before any subtitle */
    bool is_latin;
} title_form;

/* How many words make a title unlikely to be another's by chance; and all but impossible. */
enum { DISTINCTIVE_WORDS = 4, UNMISTAKABLE_WORDS = 6 };

/* From the least alike. */
typedef enum {
    TITLES_DIFFER,
    TITLES_OVERLAP,   /* the words of one's main title are all in the other */
    TITLES_CONTAINED, /* all of one's words are */
    TITLES_NEAR,      /* a slip of the pen apart */
    TITLES_SHORTENED, /* one lacks the other's subtitle */
    TITLES_EQUAL,
} title_likeness;

title_form title_form_of(arena *arena, const char *title);
title_likeness title_compare(const title_form *a, const title_form *b);

/* The folded words of a text, each with a space before it, except those in `noise`. */
const char *wording_of(arena *arena, const char *text, const char *noise);

typedef enum {
    AS_SPELT,
    OR_ABBREVIATED, /* a word also counts as one that it begins */
    OR_MISSPELT,    /* or as one that is a letter off, if it is long enough for that to be a slip */
    AS_FORENAME,    /* or as its initial, a short form, or one that is a letter off */
} leniency;

/* These take such words. The first gives how many of `a`'s are in `b`. */
size_t wording_shared(const char *a, const char *b, leniency leniency);
bool wording_is_within(const char *part, const char *whole, leniency leniency);
size_t wording_count(const char *words);

/* The numbers in a text, in arabic figures and each with a space before it. */
const char *wording_numbers(arena *arena, const char *text);
