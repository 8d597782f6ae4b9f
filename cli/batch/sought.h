/* What one row of a batch asks for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    SOUGHT_ANY, /* Only a column has this kind. Each of its identifiers must show its own. */
    SOUGHT_ISBN,
    SOUGHT_ISSN,
    SOUGHT_DOI,
    SOUGHT_LCCN,
    SOUGHT_OCLC,
    SOUGHT_NBN,
    SOUGHT_URN,
    SOUGHT_ID,
    SOUGHT_TITLE,
    SOUGHT_QUERY,
} sought_kind;

#define SOUGHT_KIND_NAMES "isbn, issn, doi, lccn, oclc, nbn, urn, id, title or query"

/* Gives SOUGHT_ANY for a name that is none of those. */
sought_kind sought_kind_named(const char *name);

/* Such as "ISBN". */
const char *sought_kind_title(sought_kind kind);

typedef struct {
    sought_kind kind;
    const char *text;
    const char *variant; /* An ISBN's other length; or NULL. */
} sought_value;

/* It has one title, one query, or any number of identifiers, of which one must be found. */
typedef struct {
    sought_value *values;
    size_t count;
    const char *author; /* Words that narrow a title; or NULL. */
    const char *fault;  /* Why the row cannot be looked up; or NULL. */
    const char *note;   /* What has been restored, such as a leading zero; or NULL. */
} sought;

static inline bool sought_is_identifier(const sought *wanted)
{
    return wanted->count > 0 && wanted->values[0].kind < SOUGHT_TITLE;
}
