/* What an SRU or SRW request asks for, in any version. */
#pragma once

#include "gateway/frontends/sru/facets.h"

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
    const char *query_text; /* as CQL */
    search_request request; /* without its database and caller */
    facet_request facets;
    const record_format *format;
    const user_schema *user_schema; /* that is made from `format`; or NULL */
    bool as_string;
    const char *stylesheet;
    bool warn_of_partial;
    bool debug;
} sru_request;

/* `highest` is the latest version in which the request's binding can be answered. */
sru_request sru_request_read(const parameters *given, sru_version highest, const config *config);
void sru_request_clear(sru_request *request);

const char *sru_version_name(sru_version version);
