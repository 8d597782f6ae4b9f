/* A label is a note in brackets or parentheses at the end of a title. Most labels, such as "[high
 * voice]", tell one item from another. Some, such as "[electronic resource]" or "[Japanese]", are
 * optional: another record of the same item may well lack them. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

/* The first two members are word lists. */
typedef struct {
    const char *all;      /* The words of all labels, except an indexer's such as "[Review]". */
    const char *required; /* The words that any other title of the same item must have too. */
    const char *unread;   /* A label in parentheses that is still to be added to `all`; or NULL. */
} title_labels;

/* Makes a word list of a label, as its title's was made. */
typedef const char *label_words_fn(arena *arena, const char *text);

/* Reads the labels. It also cuts optional labels off the end of `title`. */
title_labels title_labels_take(arena *arena, char *title, label_words_fn *words_of);

/* Call this before comparing the labels. */
void title_labels_complete(title_labels *labels, arena *arena, label_words_fn *words_of);

/* Whether one title lacks a label that the other requires, or each has a label that the other
 * lacks, as with "[Spanish]" and "[Chinese]". The words of each title are given too, because
 * "Songs: high voice" says the same as "Songs [high voice]". */
bool title_labels_conflict(const title_labels *a, const char *words_of_a, const title_labels *b,
                           const char *words_of_b);

/* Whether the whole title is in brackets, which is how indexers mark their translations. Call it
 * after title_labels_take(). */
bool title_labels_is_translation(const char *title);
