/* The words that a clause looks for, each with all the forms in which a record may have it. The
 * condition for a store, the query for a catalogue and the ranking are all made from these. */
#pragma once

#include "cql/semantics.h"
#include "cql/word_forms.h"

typedef struct {
    cql_word typed;
    bool continues_part;    /* It was typed without a space after the word before, as in Chinese. */
    const word_form *forms; /* The first is the typed word. No two of them fold to the same. */
    size_t count;
} sought_word;

/* Whether the clause looks for separate words anywhere in a record. */
bool match_is_bare(const cql_match *match);

/* Gives the words of any clause on an index of words, in a list that ends with a `count` of 0. They
 * have their inflections, and bare words are divided, only if there are `forms`. */
const sought_word *sought_words_of(arena *arena, const cql_match *match, const word_forms *forms);

/* Lists those of the query's words that can have inflections, without any yet. */
word_forms *words_to_inflect(const cql_query *query);

/* Gives a word or phrase with its respellings alone. */
sought_word sought_phrase(arena *arena, const cql_word *part);

/* Whether the text has several words besides any numbers, and all can be read as pinyin. */
bool is_pinyin_phrase(const char *text);

/* Whether the clause finds a form of that kind. Ranking counts the others too. */
bool match_finds_form(const cql_match *match, form_kind kind);
