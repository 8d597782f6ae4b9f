/* A store's lists of its words, their stems and its headings, for scans, masks and word forms.
 * Terms are collected in memory, where repeats cost little, and written from time to time. They are
 * never removed from the store, so whoever reads one must check that a record still has it. */
#pragma once

#include "db/db.h"
#include "records/index_words.h"

typedef struct vocabulary vocabulary;

vocabulary *vocabulary_new(void);
void vocabulary_free(vocabulary *vocabulary);

/* Adds a record's words and headings. It overwrites the texts in `words`. */
void vocabulary_add(vocabulary *vocabulary, record *record, record_words *words);

/* `language` is a MARC code or NULL, and `terms` is what posting_list_terms_of_text() gives. */
void vocabulary_add_text(vocabulary *vocabulary, const char *text, const char *language,
                         const char *terms);
bool vocabulary_is_full(const vocabulary *vocabulary);
bool vocabulary_flush(vocabulary *vocabulary, db *db, GError **error);

/* Gives a row of `stems`, such as "dejin cze dejinach". The stem and the word are folded. The
 * caller frees it. */
char *stem_entry(const char *stem, const char *language, const char *word);
