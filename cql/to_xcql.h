/* Writes a parsed query as XCQL, the XML form of CQL, in one of three layouts. */
#pragma once

#include "base/xml/writer.h"
#include "cql/tree.h"

typedef enum {
    XCQL_DOCUMENT, /* one element, without a namespace, that holds its prefixes and sort keys */
    XCQL_SRW,      /* the content of xQuery in SRU 1.x, which has no place for sort keys */
    XCQL_OASIS,    /* the content of xQuery in SRU 2.0 */
} xcql_layout;

/* Whether the layout can say all that the query says, at a depth that XML parsers accept. */
bool cql_fits_xcql(const cql_query *query, xcql_layout layout);

void cql_to_xcql(const cql_query *query, xcql_layout layout, xml_writer *xml);
