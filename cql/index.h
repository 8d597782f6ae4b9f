/* The indexes that srugate knows: their names, their Bib-1 use attributes, and the fields of a
 * store that each one searches. */
#pragma once

#include "base/text/identifier.h"

#include <stdbool.h>

/* The columns of a store's full-text table. Their order and names are part of its format. */
typedef enum {
    FIELD_TITLE,
    FIELD_MAIN_TITLE, /* the title without its subtitle, if it has one */
    FIELD_OTHER_TITLE,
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

    /* Only stores have the rest. See local_indexes.h. */
    FIELD_KEYS, /* a token for each facet value and each title */
    FIELD_HEADING,
    FIELD_VARIANT,
    FIELD_AUTHORITY_PERSON,
    FIELD_AUTHORITY_BODY,
    FIELD_AUTHORITY_MEETING,
    FIELD_AUTHORITY_TITLE,
    FIELD_AUTHORITY_SUBJECT,
    FIELD_AUTHORITY_PLACE,
    FIELD_AUTHORITY_GENRE,
    FIELD_AUTHORITY_SUBDIVISION,
    FIELD_AUTHORITY_NOTE,
    FIELD_AUTHORITY_IDENTIFIER,
    FIELD_CALL_NUMBER,
    FIELD_CLASS_NUMBER,
    FIELD_BARCODE,
    FIELD_OCLC,
    FIELD_DEFINED, /* the first of those for the indexes that a librarian defines */
    FIELD_COUNT = FIELD_DEFINED + 16,

    /* A document's full text has a bit and places as a field does, but no column. It is not among
     * ALL_FIELDS. A store searches it when it is asked for EVERY_WORD. */
    FIELD_TEXT = FIELD_COUNT,
} cql_field;

enum { LOCAL_FIELD_COUNT = FIELD_COUNT - FIELD_CALL_NUMBER };

typedef guint64 cql_fields; /* a bit for each cql_field */
#define field_bit(field) ((cql_fields)1 << (field))
#define FIELD_BIT(name) field_bit(FIELD_##name)
#define FIELDS_BETWEEN(first, last) (2 * FIELD_BIT(last) - FIELD_BIT(first))

#define FOR_EACH_FIELD(field, fields)                                                              \
    for (cql_fields rest_of_##field = (fields), (field);                                           \
         rest_of_##field && ((field) = __builtin_ctzll(rest_of_##field), true);                    \
         rest_of_##field &= rest_of_##field - 1)

#define ALL_FIELDS (FIELD_BIT(COUNT) - 1)
#define TITLE_FIELDS FIELDS_BETWEEN(TITLE, UNIFORM_TITLE)
#define IDENTIFIER_FIELDS FIELDS_BETWEEN(ISBN, IDENTIFIER)
#define STANDARD_FIELDS FIELDS_BETWEEN(TITLE, OTHER)
#define LOCAL_FIELDS (FIELD_BIT(COUNT) - FIELD_BIT(CALL_NUMBER))

/* The fields of a search for any word. Codes are left out, because "text" would find every book,
 * and "chi" everything in Chinese. */
#define EVERY_WORD (STANDARD_FIELDS & ~(FIELD_BIT(TYPE) | FIELD_BIT(FORMAT) | FIELD_BIT(LANGUAGE)))

/* Whether a store searches the full text for a test on those fields. */
static inline bool fields_have_text(cql_fields fields)
{
    return fields == EVERY_WORD || fields & FIELD_BIT(TEXT);
}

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
