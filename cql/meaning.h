/* What a clause or a boolean asks for. Every translator starts here, so that a query means the
 * same at every source, and no modifier goes unread. */
#pragma once

#include "base/text/date.h"
#include "cql/tree.h"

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
} cql_option;

typedef struct {
    const cql_node *clause;
    cql_index_kind kind;
    cql_relation relation;
    unsigned options;
    /* The units to look for: one each for MATCH_ALL and MATCH_ANY, the two bounds for
     * MATCH_WITHIN, and otherwise a single one, which holds the whole term. */
    const cql_word *units;
    size_t unit_count;
} cql_match;

typedef enum { UNIT_WORD, UNIT_SENTENCE, UNIT_PARAGRAPH, UNIT_ELEMENT } cql_unit;

typedef struct {
    cql_relation relation; /* from MATCH_EXACT to MATCH_GREATER */
    size_t distance;       /* neighbours are 1 apart */
    cql_unit unit;
    bool ordered;
} cql_proximity;

/* `supported` has the options that the caller will honour; any other is a diagnostic. An index
 * that srugate does not know is read as text. As an operand of prox, = is always a phrase. */
bool cql_read_clause(arena *arena, const cql_node *clause, unsigned supported, bool in_prox,
                     cql_match *match, diag **problem);

/* Where a scan starts. */
typedef struct {
    const char *text;  /* may be "" */
    bool whole_values; /* and not words */
} cql_scan_point;

bool cql_read_scan(arena *arena, const cql_query *query, cql_scan_point *point, diag **problem);

/* Checks a boolean's modifiers, and for prox fills in `proximity`. */
bool cql_read_boolean(const cql_node *node, cql_proximity *proximity, diag **problem);

bool cql_read_date(const cql_match *match, const cql_word *unit, date_span *span, diag **problem);

/* Whether the relation compares by order. */
bool cql_is_range(cql_relation relation);

/* Diagnostics for a source that lacks the clause's index, or that relation on it, or objects to
 * its term. All return false. */
bool cql_refuse_index(const cql_node *clause, diag **problem);
bool cql_refuse_relation(const cql_node *clause, diag **problem);
bool cql_refuse_term(const cql_node *clause, diag_code code, const char *why, diag **problem);
