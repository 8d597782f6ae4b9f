/* A title as it is compared, and how alike two are. */
#pragma once

#include "records/match/lone_letters.h"
#include "records/match/title_labels.h"
#include "records/match/wording.h"

/* It tells x² from x₂. Either may be typed as x2. */
typedef enum { FIGURES_LOWERED = -1, FIGURES_PLAIN, FIGURES_RAISED } figure_position;

typedef struct {
    const char *words;   /* each with a space before it, and no articles or conjunctions */
    const char *letters; /* the same without spaces, since people divide words differently */
    const char *marks;   /* its numbers and single letters, which tell one part from another */
    size_t main_length;  /* how many of the letters come before any subtitle */
    title_labels labels;
    lone_letters lone;
    figure_position figures;
    bool is_latin;
    bool is_translation; /* an indexer's, in brackets */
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

/* Whether they would be alike, were it not for a sign such as that of C♯, a letter or a label. */
bool title_differs_only_in_detail(const title_form *a, const title_form *b);
