/* SRU 2.0's facets: their parameters, and their part of the reply. */
#pragma once

#include "base/xml/writer.h"
#include "gateway/http/parameters.h"
#include "gateway/search/facets.h"
#include "gateway/search/page.h"

typedef struct {
    bool is_asked;
    size_t limits[FACET_COUNT]; /* 0 for a facet that is not wanted */
    size_t start;
    bool by_text;
} facet_request;

bool facet_request_read(const parameters *given, facet_request *request, diag **problem);

/* Writes nothing if there are no values. `urls` are the database's address, then the one that a
 * source's name is added to. */
void sru_write_facets(xml_writer *xml, const facet_request *request, const result_page *page,
                      const char *element, const char *const urls[2]);

/* srugate's own element, which says for programs which hits were counted. */
void sru_write_facet_scope(xml_writer *xml, const result_page *page);
