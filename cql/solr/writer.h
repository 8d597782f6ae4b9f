/* What every part of the translation uses: its state, the escaping of text, and the checks that
 * refuse a clause. `any` is always a list of alternatives, which are then joined by OR. */
#pragma once

#include "cql/semantics.h"
#include "cql/solr/target.h"

/* This is Solr's own default. */
enum { SOLR_MOST_TERMS = 1024 };

typedef struct {
    const char *name;  /* It has been escaped. */
    const char *boost; /* Such as "^3", or "". */
    solr_type type;
} solr_field;

typedef struct {
    solr_field *items;
    size_t count;
} solr_fields;

typedef struct {
    arena *arena;
    const solr_target *target;
    GPtrArray *controls;
    diag **problem; /* After a refusal the clause is still finished, and its text is not used. */
    size_t terms;
    bool may_find_more; /* The present clause is a facet's. */
} solr_writer;

static inline bool solr_has_words(const solr_field *field)
{
    return field->type.kind <= SOLR_WORDS;
}

/* Puts a backslash before each of the `special` characters. */
const char *solr_escape(solr_writer *w, const char *text, const char *special);

/* Gives the text as a phrase, in which nothing is syntax. */
const char *solr_quote(solr_writer *w, const char *text);

/* Gives a regular expression without its slashes. `gap` may stand before each character. */
const char *solr_pattern(solr_writer *w, const char *text, bool ignores_case, const char *gap);

/* Adds field:term to the alternatives, and counts it. */
void solr_add_term(solr_writer *w, GPtrArray *any, const solr_field *field, const char *term);

/* Joins the texts, in parentheses if there are several. */
const char *solr_join(solr_writer *w, const GPtrArray *texts, const char *boolean);

/* Whether the control is known to have that result. */
bool solr_control_gives(solr_writer *w, const char *control, solr_control_result expected);

/* Refuses the clause if Solr drops the word from a query. */
void solr_check_is_kept(solr_writer *w, const cql_match *match, const solr_field *field,
                        const char *word);

/* Refuses the clause if that query finds nothing in the whole index. */
void solr_check_is_known(solr_writer *w, const cql_match *match, const char *query);

/* Refuses a term that is too long, or has too many masks, for a pattern. */
void solr_check_masks(solr_writer *w, const cql_match *match, const char *text);

/* Refuses the clause if the text has a mask. */
void solr_refuse_masks(solr_writer *w, const cql_match *match, const char *text);
