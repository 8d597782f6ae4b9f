/* Reads and checks the attributes that a Z39.50 client has given a term or a sort key. */
#pragma once

#include "base/diag.h"
#include "cql/bib1.h"

#include <yaz/z-core.h>

typedef struct {
    const char *indexes;   /* with spaces between them; cql.serverChoice if there is no use */
    int of[BIB1_SORT + 1]; /* by type; 0 if it is not given, and for a use that has no number */
} bib1_attributes;

/* `set` is for the attributes that name none, and may be NULL for Bib-1. A type or value that
 * srugate can never honour gives false and its Bib-1 diagnostic. */
bool bib1_attributes_read(arena *arena, const Z_AttributeList *list, const Odr_oid *set,
                          bib1_attributes *attributes, diag **problem);

/* Gives the indexes that a use attribute of that name searches; or NULL if it cannot be an index's
 * name. */
const char *bib1_indexes_named(arena *arena, const char *name);

/* Sets the diagnostic that refuses the attribute of that type, and returns false. */
bool bib1_refuse(const bib1_attributes *attributes, int type, const char *why, diag **problem);

/* Sets the diagnostic that refuses those two attributes together, and returns false. */
bool bib1_refuse_pair(const bib1_attributes *attributes, int type, int other, diag **problem);
