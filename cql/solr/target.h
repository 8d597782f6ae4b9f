/* What the translation of a query is told about a Solr index: its fields and their types, and the
 * results of the controls that query.h describes. */
#pragma once

#include "cql/facet.h"
#include "cql/index_map.h"

enum { SOLR_LAST_YEAR = 9999 };

typedef enum {
    SOLR_UNKNOWN, /* The schema cannot be read. */
    SOLR_WORDS,
    SOLR_HEADING, /* Each value is one term, which may have been changed on the way. */
    SOLR_STRING,
    SOLR_NUMBER,
    SOLR_TIME,
    SOLR_UNSEARCHABLE, /* It does not exist, is not indexed, or is of some other kind. */
} solr_kind;

/* What the schema says about a field. All zeros means that nothing is known. */
typedef struct {
    solr_kind kind;
    const char *name; /* Fields with the same type read a word in the same way. */
    bool is_declared; /* The schema has its very name, and not just a pattern such as *_txt. */
    bool is_stored;
    bool is_repeated;   /* A document may have several values. */
    bool has_text;      /* The schema cannot be read, but a document has text in it. */
    bool is_stemmed;    /* It holds stems, which a masked word is not reduced to. */
    bool lacks_phrases; /* It has no positions, or they run on from one value into the next. */
} solr_type;

typedef enum { CONTROL_NOT_RUN, CONTROL_FINDS_NONE, CONTROL_FINDS_SOME } solr_control_result;

typedef struct {
    const cql_index_map *indexes; /* Each `renamed` is such as "title^3 title_alt". */
    const char *key;              /* The field with each document's id. */
    const char *const *facets;    /* For each facet before FACET_SOURCE, a field or NULL. */

    /* Both may be NULL, and then nothing is known. */
    solr_type (*type_of)(const void *context, const char *field);
    solr_control_result (*result_of)(const void *context, const char *control);
    const void *context;

    bool has_marc; /* The records are not made of the fields that are searched. */
} solr_target;

/* Whether a text can be the name of a field, with nothing that Solr would read as syntax. */
bool solr_is_field_name(const char *text);

/* Gives the name of the first field in such a list as `renamed`, in the arena. */
const char *solr_first_field(arena *arena, const char *list);
