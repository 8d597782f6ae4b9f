/* The tables whose text has a full-text index: that of FTS5 in SQLite, and that of postings.h in
 * PostgreSQL. Their rows are numbered by `rowid`. */
#pragma once

#include "db/db.h"

typedef enum { TABLE_WORDS, TABLE_TITLES, WORD_TABLES } word_table;

/* What a writer keeps for those tables. Freeing it saves nothing. */
typedef struct word_tables word_tables;
word_tables *word_tables_new(db *db);
void word_tables_free(word_tables *tables);

/* Takes a text for each of the table's other columns. */
bool word_table_put(word_tables *tables, word_table table, gint64 row, const char *const *texts,
                    GError **error);

/* Deletes the rows from `first` to `last`, which are the same for TABLE_WORDS. */
bool word_table_delete(word_tables *tables, word_table table, gint64 first, gint64 last,
                       GError **error);

/* Brings the indexes up to date. Call it before each commit. */
bool word_tables_save(word_tables *tables, GError **error);
