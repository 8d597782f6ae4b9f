/* What an SRU or SRW request asks for, in any version. */
#pragma once

#include "gateway/frontends/hit_schema.h"
#include "gateway/frontends/sru/facet_request.h"
#include "gateway/search/search_request.h"

typedef enum { SRU_1_1, SRU_1_2, SRU_2_0 } sru_version;
typedef enum { SRU_EXPLAIN, SRU_SEARCH, SRU_SCAN } sru_operation;

enum { SRU_DEFAULT_PAGE = 10, SRU_DEFAULT_TERMS = 20 };

/* Version and operation are always set, since even a diagnostic is written in their terms. */
typedef struct {
    sru_version version;
    sru_operation operation;
    const parameters *given;
    diag *problem;

    cql_query *query;
    const char *query_text; /* It is CQL, even if the client sent PQF. */
    search_request request; /* Its database and caller are still to be set. */
    facet_request facets;
    hit_schema schema;
    bool as_string; /* Records are to be escaped as text, and not embedded as XML. */
    const char *stylesheet;
    bool warn_of_partial;
    bool debug;
} sru_request;

/* `highest` is the latest version in which the request's binding can be answered. */
sru_request sru_request_read(const parameters *given, sru_version highest, const config *config);
void sru_request_clear(sru_request *request);

const char *sru_version_name(sru_version version);
