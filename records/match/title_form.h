/* The form in which a title is compared, and how similar two titles are. The examples are for
 * "The salt marshes, part II: a survey". */
#pragma once

#include "records/match/lone_letters.h"
#include "records/match/title_labels.h"
#include "records/match/word_list.h"

/* This tells x² from x₂. Either of them may be typed as x2, which matches both. */
typedef enum { FIGURES_LOWERED = -1, FIGURES_PLAIN, FIGURES_RAISED } figure_position;

typedef struct {
    /* A word list without articles and conjunctions: " salt marshes part ii survey". */
    const char *words;
    /* The words run together, since people divide them differently: "saltmarshespartiisurvey". */
    const char *letters;
    /* The numbers and single letters, which tell one part of a work from another: " 2". */
    const char *designators;
    size_t main_length; /* How many bytes of `letters` come before the subtitle. */
    title_labels labels;
    lone_letters lone;
    figure_position figures;
    bool is_latin;
    bool is_translation; /* The whole title is in brackets, as an indexer's translation is. */
    const char *unread;  /* In a partial form, the text that the rest is made from; or NULL. */
} title_form;

/* Two works are unlikely to share a title of DISTINCTIVE_WORDS by chance, and almost never share
 * one of UNMISTAKABLE_WORDS. */
enum { DISTINCTIVE_WORDS = 4, UNMISTAKABLE_WORDS = 6 };

/* The values rise with the similarity, so they can be compared with < and >. */
typedef enum {
    TITLES_DIFFER,
    /* One has all the words of the other's main title: "Art: Paris" and "Art: Sofia". */
    TITLES_OVERLAP,
    /* One has all the words of the other: "Salt marshes" and "Old salt marshes". */
    TITLES_CONTAINED,
    TITLES_NEAR,      /* They differ by a typo, of which one is allowed in every 20 letters. */
    TITLES_SHORTENED, /* One lacks the other's subtitle: "Salt" and "Salt: a survey". */
    TITLES_EQUAL,
} title_similarity;

title_form title_form_of(arena *arena, const char *title);

/* A partial form lacks `designators`, `lone`, `is_latin` and some labels, which only a comparison
 * needs. */
title_form partial_title_form_of(arena *arena, const char *title);
void title_form_complete(title_form *form, arena *arena);

/* It takes partial forms. If it is false, title_compare() would give TITLES_DIFFER. */
bool title_may_be_similar(const title_form *a, const title_form *b);

/* The same, where title_compare() would give less than TITLES_SHORTENED. */
bool title_may_be_shortened(const title_form *a, const title_form *b);

title_similarity title_compare(const title_form *a, const title_form *b);

/* Whether the titles would be similar, were it not for a sign ("C" and "C♯"), a lone letter
 * ("A major" and "E major") or a label ("[score]" and "[parts]"). */
bool title_differs_only_in_detail(const title_form *a, const title_form *b);
