/* A correction replaces up to three misspelt words of a query. It is kept as a text, which can
 * stand in an address: "predjudice:prejudice,austin:austen". Its words are in lower case.
 *
 * Only letters are ever replaced, and only in a clause that looks for words. Identifiers, numbers,
 * masks, facets and whatever follows "not" stay as they are. */
#pragma once

#include "cql/parser.h"

enum { MOST_CHANGES = 3 };

typedef struct {
    const char *typed;
    const char *meant; /* It is two words if a space was left out. */
    size_t typos;
} word_change;

/* Fills `changes`, and returns how many there are. It returns 0 if the text is no correction, as
 * when it changes a word by more than typos_allowed(). */
size_t correction_read(arena *arena, const char *correction, word_change changes[MOST_CHANGES]);

/* How likely a reader is to have made the correction's typos; or 0 if it is no correction. One
 * typo of the commonest kind has typo_likelihood(1). */
double correction_likelihood(const char *correction);

/* Gives the correction, which may be NULL, with one more change. */
const char *correction_add(arena *arena, const char *correction, const char *typed,
                           const char *meant);

/* Corrects any text. A word keeps its capitals. */
const char *correction_apply_to_text(arena *arena, const char *correction, const char *text);

/* Gives a new query, which does not point into the old one; or NULL if nothing in it changes. */
cql_query *correction_apply(const char *correction, const cql_query *query,
                            const cql_options *options);

/* ---- The words that may be misspelt ---- */

/* One word of a term, as the spaces divide it. */
typedef struct {
    const char *text;
    const cql_node *clause;
    /* Its runs of letters that may be replaced, in lower case. The list ends with NULL. */
    const char **suspects;
} typed_word;

/* Words that a record must all have, if it is to be a hit. Each "or" gives another group. */
typedef struct {
    const typed_word *words;
    size_t count;
} word_group;

/* A query with more words in a group is a program's, and is not corrected. */
enum { MOST_GROUPS = 3, MOST_GROUP_WORDS = 100 };

typedef struct {
    word_group groups[MOST_GROUPS];
    size_t count;
} word_groups;

/* Gives the first groups that have a suspect. There are none if the query asks for an identifier or
 * a result set. The result points into the query. */
word_groups correction_word_groups(arena *arena, const cql_query *query);

/* Gives a clause that looks for only that word, where its own clause does. */
const cql_node *typed_word_clause(arena *arena, const typed_word *word);

/* Whether it is an article or the like: see base/words/function_words.h. */
bool typed_word_is_function_word(const typed_word *word);

/* Counts the group's words, apart from function words. */
size_t word_group_weight(const word_group *group);
