/* The parts of CQL that a catalogue may lack or misread, and which of them a query needs. */
#pragma once

#include "cql/semantics.h"

/* The names of the first features, in their order. */
#define CQL_FEATURES "and or not prox ranges phrases exact anchors"

/* The names of the features from FEATURE_RIGHT on. */
#define CQL_TRUNCATIONS "right left both masks"

typedef enum {
    FEATURE_AND,
    FEATURE_OR,
    FEATURE_NOT,
    FEATURE_PROX,
    FEATURE_RANGES,
    FEATURE_PHRASES,
    FEATURE_EXACT,
    FEATURE_ANCHORS,
    FEATURE_RIGHT,
    FEATURE_LEFT,
    FEATURE_BOTH,
    FEATURE_MASKS,
    FEATURE_LONG_LISTS,  /* A dozen or more spellings or years, joined by `or`. */
    FEATURE_NUMBERS,     /* An ISBN or ISSN that has not been spelt out. */
    FEATURE_OPEN_RANGE,  /* A range of years that has only one end. */
    FEATURE_OTHER_INDEX, /* An index that srugate does not know. */
    FEATURE_INDEX,       /* There is one from here on for each of cql_indexes. */
    FEATURE_COUNT = 64,
} cql_feature;

typedef guint64 cql_features; /* A bit for each cql_feature. */
#define feature_bit(feature) ((cql_features)1 << (feature))
#define FEATURE_BIT(name) feature_bit(FEATURE_##name)
#define FEATURES_BETWEEN(first, last)                                                              \
    (2 * feature_bit(FEATURE_##last) - feature_bit(FEATURE_##first))

/* `index` is NULL for one that srugate does not know. */
cql_feature cql_feature_of_index(const cql_index *index);

#define index_feature_bit(index) feature_bit(cql_feature_of_index(index))

/* Gives a name such as "ranges" or "dc.title", in the arena. */
const char *cql_feature_name(arena *arena, cql_feature feature);

/* Names the features, with commas between them; or gives NULL if there are none. */
const char *cql_features_list(arena *arena, cql_features features);

/* Gives all that a query needs, with its indexes. */
cql_features cql_features_of(const cql_node *node);

/* Gives the ISBN or ISSN that a part of the term is. For any other part, the kind is
 * IDENTIFIER_OTHER. */
identifier cql_standard_number(arena *arena, const cql_match *match, const cql_word *part);

/* An empty term counts as one word. */
size_t cql_count_words(const cql_node *node);
