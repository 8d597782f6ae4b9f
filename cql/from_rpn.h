/* Reads the query of a Z39.50 client, which is a tree of terms with Bib-1 attributes, into CQL.
 * What CQL cannot express gives NULL and a diagnostic, which has its exact Bib-1 number. */
#pragma once

#include "cql/parser.h"

#include <yaz/z-core.h>

typedef struct {
    const cql_options *options; /* for their limits */

    /* Returns a term as UTF-8, in the arena; or NULL and a diagnostic. The bytes have no NUL. If
     * the function is NULL, terms must be UTF-8 already. */
    const char *(*decode)(void *context, arena *arena, const char *bytes, size_t length,
                          diag **problem);

    /* Returns the CQL that stands for the client's result set of that name, without sortBy, such as
     * the `query` of its set_label; or NULL and a diagnostic. If the function is NULL, a result set
     * cannot be an operand. */
    const char *(*find_set)(void *context, const char *name, diag **problem);

    void *context;
} rpn_reader;

/* Returns a client's text as UTF-8 that has no control characters; or NULL and a diagnostic. */
const char *rpn_reader_decode(const rpn_reader *reader, arena *arena, const char *bytes,
                              size_t length, diag **problem);

/* Terms with YAZ's sort attribute (type 7) become the query's sort keys. */
cql_query *cql_from_rpn(const Z_RPNQuery *rpn, const rpn_reader *reader, diag **problem);

/* Gives the clause of a scan. `attribute_set` may be NULL. */
cql_query *cql_from_rpn_scan(const Z_AttributesPlusTerm *start, const Odr_oid *attribute_set,
                             const rpn_reader *reader, diag **problem);
