/* A store's lists of its words and its headings, for scans and for masks. Entries wait in memory,
 * where repeats cost little. They are never removed: whoever reads one checks that it still occurs.
 */
#pragma once

#include "db/db.h"
#include "records/index_words.h"

typedef struct vocabulary vocabulary;

vocabulary *vocabulary_new(void);
void vocabulary_free(vocabulary *vocabulary);

/* This uses up the words. */
void vocabulary_add(vocabulary *vocabulary, record_words *words);
bool vocabulary_is_full(const vocabulary *vocabulary);
bool vocabulary_flush(vocabulary *vocabulary, db *db, GError **error);
