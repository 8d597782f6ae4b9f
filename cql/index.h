/* The indexes that srugate knows: their names, their Bib-1 use attributes, and the fields of a
 * store that each one searches. */
#pragma once

#include "base/text/identifier.h"

#include <stdbool.h>

/* The columns of a store's full-text table. Their order and names are part of its format. */
typedef enum {
    FIELD_TITLE,
    FIELD_UNIFORM_TITLE,
    FIELD_SERIES,
    FIELD_PERSON,
    FIELD_BODY,
    FIELD_MEETING,
    FIELD_CREATOR, /* a name of unknown kind */
    FIELD_CONTRIBUTOR,
    FIELD_SUBJECT,
    FIELD_PLACE,
    FIELD_GENRE,
    FIELD_DESCRIPTION,
    FIELD_PUBLISHER,
    FIELD_TYPE,
    FIELD_FORMAT,
    FIELD_LANGUAGE,
    FIELD_ISBN,
    FIELD_ISSN,
    FIELD_LCCN,
    FIELD_IDENTIFIER,
    FIELD_SOURCE,
    FIELD_RELATION,
    FIELD_RIGHTS,
    FIELD_OTHER,
    FIELD_COUNT,
} cql_field;

typedef unsigned cql_fields; /* a bit for each cql_field */
#define FIELD_BIT(name) (1U << FIELD_##name)

/* The fields that hold codes, which a search for any word leaves out. */
#define CODE_FIELDS (FIELD_BIT(TYPE) | FIELD_BIT(FORMAT) | FIELD_BIT(LANGUAGE))

extern const char *const cql_field_names[FIELD_COUNT];

/* Code compares these by their order: those up to INDEX_ANYWHERE hold words, and those up to
 * INDEX_IDENTIFIER are searched in a store's fields. */
typedef enum {
    INDEX_TEXT,     /* = with several words is a phrase */
    INDEX_NAME,     /* = with several words is all of them */
    INDEX_ANYWHERE, /* like INDEX_NAME, and a word may also be an identifier */
    INDEX_LANGUAGE,
    INDEX_IDENTIFIER, /* matches whole values only */
    INDEX_RECORD_ID,
    INDEX_DATE,
    INDEX_ALL_RECORDS,
    INDEX_RESULT_SET,
} cql_index_kind;

typedef struct {
    const char *name;
    cql_index_kind kind;
    int use;              /* the Bib-1 use attribute, or 0 if there is none */
    cql_fields fields;    /* 0 where a store has no text for it */
    const char *title;    /* is shown in the explain record */
    const char *synonyms; /* its names in other context sets, separated by spaces */
    const char *aliases;  /* other names that people type, which strict mode refuses */
    identifier_kind identifier;
} cql_index;

typedef struct {
    const char *prefix;
    const char *uri;
    const char *older_uris;
} cql_context_set;

/* Each table ends with an element whose first member is NULL. */
extern const cql_index cql_indexes[];
extern const cql_context_set cql_context_sets[];

/* `name` has a standard prefix, or no prefix for the default set, dc. Returns NULL if the index is
 * unknown. */
const cql_index *cql_index_find(const char *name, bool with_aliases);
const cql_index *cql_index_for_use(long use);
const cql_index *cql_index_for_identifier(identifier_kind kind);

/* Returns the standard prefix of a context set, or NULL if the set is unknown. */
const char *cql_prefix_for_uri(const char *uri);
bool cql_prefix_is_standard(const char *prefix);
