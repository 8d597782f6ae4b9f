/* Reads Solr's replies. Any thread may call these. */
#pragma once

#include "backends/solr/layout.h"
#include "base/io/http_client.h"

/* Gives the JSON of a reply whose status is 200; or NULL, and why. It counts what it repairs. */
json_t *solr_reply_read(const http_reply *http, unsigned *repairs, diag **problem);

/* Gives the "response" of a search's reply; or NULL, and why. */
const json_t *solr_response_of(const json_t *reply, diag **problem);

/* Gives the sorted names of the cores that have answered a search with shards.info, for the caller
 * to free. It gives none unless there are several. */
GPtrArray *solr_cores_of(const json_t *reply);

/* What is wanted of a search's reply. */
typedef struct {
    solr_layout *layout;
    size_t rows;
    bool only_ids;
    size_t control_count;
    facet_selection facets;
} solr_page_spec;

typedef struct {
    batch content; /* Its problem, hits, records and facets, and whether it is partial. */
    size_t documents;
    /* The last document's year: 0 if it has no date, and -1 if its date is no year. */
    int last_year;
    size_t undated;
    char *next_mark;              /* Or NULL. */
    solr_control_result *results; /* It has one for each control. */
} solr_page;

solr_page solr_page_read(const http_reply *http, const solr_page_spec *spec);
void solr_page_clear(solr_page *page);
