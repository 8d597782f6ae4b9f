/* Interprets the relations, modifiers and terms of a parsed query. Every translation starts here,
 * so that a query means the same at every source and no modifier is ignored. */
#pragma once

#include "base/text/date.h"
#include "cql/tree.h"

/* Code compares these by their order: those from MATCH_EXACT on compare whole values, and those
 * from MATCH_LESS on are ranges. */
typedef enum {
    MATCH_PHRASE,
    MATCH_ALL,
    MATCH_ANY,
    MATCH_EXACT,
    MATCH_UNEQUAL,
    MATCH_LESS,
    MATCH_AT_MOST,
    MATCH_AT_LEAST,
    MATCH_GREATER,
    MATCH_WITHIN, /* has two words */
    MATCH_ENCLOSES,
} cql_relation;

/* Relation modifiers that only some sources honour. */
typedef enum {
    OPTION_RELEVANT = 1 << 0,
    OPTION_STEM = 1 << 1,
    OPTION_PHONETIC = 1 << 2,
    OPTION_IGNORE_ACCENTS = 1 << 3,
    OPTION_FACET = 1 << 4, /* see facet.h */
    OPTION_FUZZY = 1 << 5,
} cql_match_option;

/* What one clause asks for. */
typedef struct {
    const cql_node *clause;
    cql_index_kind kind;
    cql_relation relation;
    unsigned options; /* a bit for each cql_match_option */
    /* The parts of the term that are looked for separately. MATCH_ALL and MATCH_ANY have one for
     * each word, and MATCH_WITHIN has its two bounds. Otherwise one part holds the whole term. */
    const cql_word *parts;
    size_t part_count;
    size_t sample_size; /* the number in /facet=20, or 0 */
} cql_match;

typedef enum {
    PROX_UNIT_WORD,
    PROX_UNIT_SENTENCE,
    PROX_UNIT_PARAGRAPH,
    PROX_UNIT_ELEMENT
} cql_prox_unit;

typedef struct {
    cql_relation relation; /* from MATCH_EXACT to MATCH_GREATER */
    size_t distance;       /* neighbours are 1 apart */
    cql_prox_unit unit;
    bool ordered;
} cql_proximity;

/* `supported` has the options that the caller will honour, and any other gives a diagnostic. An
 * index that srugate does not know is read as text. With `in_prox`, for an operand of prox, =
 * always asks for a phrase. */
bool cql_read_clause(arena *arena, const cql_node *clause, unsigned supported, bool in_prox,
                     cql_match *match, diag **problem);

/* Reads a clause with whatever options it has, and returns false if it is wrong. */
bool cql_read_any_clause(arena *arena, const cql_node *clause, cql_match *match);

/* Gives the match with a part for each word, as if its relation were `all`. */
cql_match cql_match_by_words(arena *arena, const cql_match *match);

/* Gives a term that has any words as one part. */
cql_word cql_term_joined(arena *arena, const cql_term *term);

/* Where a scan starts. */
typedef struct {
    const char *text;  /* may be "" */
    bool whole_values; /* the scan lists whole values instead of words */
} cql_scan_point;

bool cql_read_scan(arena *arena, const cql_query *query, cql_scan_point *point, diag **problem);

/* Checks a boolean's modifiers, and for prox fills in `proximity`. */
bool cql_read_boolean(const cql_node *node, cql_proximity *proximity, diag **problem);

bool cql_read_date(const cql_match *match, const cql_word *part, date_span *span, diag **problem);

/* Whether the relation compares by order. */
bool cql_is_range(cql_relation relation);

/* Sets the diagnostic for a source that lacks the clause's index, and returns false. */
bool cql_refuse_index(const cql_node *clause, diag **problem);

/* Sets the diagnostic for a relation that the clause's index does not take, and returns false. */
bool cql_refuse_relation(const cql_node *clause, diag **problem);

/* Sets a diagnostic that objects to the clause's term, and returns false. */
bool cql_refuse_term(const cql_node *clause, diag_code code, const char *why, diag **problem);
