/* Collects the words, titles and identifiers that a query looks for, by which its hits are
 * ranked. */
#pragma once

#include "cql/word_forms.h"

typedef struct {
    /* It is folded, with a space before each token. Its only mask is a MASK_ANY at its end. */
    const char *text;
    const char *language; /* See word_form. */
    size_t tokens;
    bool is_typed; /* It is the typed word, in some spelling, and not an inflection. */
} keyword_form;

typedef struct {
    keyword_form *forms; /* The first is the word as it was typed. */
    size_t count;
    cql_fields fields; /* Where the query looks for it. */
    bool is_in_text;   /* It looks in the full text too. */
    /* It is a whole phrase of Chinese, whose words are keywords of their own. */
    bool is_phrase;
} query_keyword;

enum { MAX_KEYWORDS = 64 };
typedef guint64 keyword_set; /* A bit for each. */

/* What the query would be, if it were a title. */
typedef struct {
    const char *typed; /* It is not folded. */
    const char *exact; /* See title_exact_key(). */
    const char *loose; /* See title_loose_key(). */
    keyword_set name;  /* If there are any, these are its author's name, and not part of it. */
} sought_title;

enum { MAX_SOUGHT_TITLES = 24 };

typedef struct {
    query_keyword words[MAX_KEYWORDS]; /* They are in the query's order, and each is there once. */
    size_t count;
    size_t passed_over;                     /* How many words such as "of" the query has besides. */
    sought_title titles[MAX_SOUGHT_TITLES]; /* The longest is first, and those with a name last. */
    size_t title_count;
    GPtrArray *identifiers; /* It has every spelling of each identifier, folded. */
    arena *arena;
} query_keywords;

/* Whatever follows "not" is left out. `forms` may be NULL. The result points into neither. */
query_keywords *query_keywords_of(const cql_query *query, const word_forms *forms);
void query_keywords_free(query_keywords *keywords);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(query_keywords, query_keywords_free)

/* Adds a form that is folded as in keyword_form, unless the keyword has it. */
void keyword_add_form(query_keywords *keywords, query_keyword *to, const char *folded,
                      const char *language, bool is_typed);

/* These replace what `key` holds, and return its text. The title is folded. The exact key has no
 * spaces, so that "E-mail" is "Email". The loose key has no function words either. */
const char *title_exact_key(GString *key, const char *title, size_t length);
const char *title_loose_key(GString *key, const char *title, size_t length);
