/* A store's lists of its words' stems and of its headings, for word forms and scans.
 * Terms are collected in memory, where repeats cost little, and written from time to time. They are
 * never removed from the store, so whoever reads one must check that a record still has it. */
#pragma once

#include "db/db.h"
#include "records/index_words.h"

typedef struct vocabulary vocabulary;

vocabulary *vocabulary_new(void);
void vocabulary_free(vocabulary *vocabulary);

void vocabulary_add(vocabulary *vocabulary, record *record, const record_words *words);

/* Adds the stems of a full text. `language` is a MARC code or NULL. */
void vocabulary_add_text(vocabulary *vocabulary, const char *text, const char *language);
bool vocabulary_is_full(const vocabulary *vocabulary);
bool vocabulary_flush(vocabulary *vocabulary, db *db, GError **error);

/* Gives a row of `stems`, such as "dejin cze dejinach". The stem and the word are folded. The
 * caller frees it. */
char *stem_entry(const char *stem, const char *language, const char *word);
