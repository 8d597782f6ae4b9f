/* The parts that all SRU replies share. */
#pragma once

#include "gateway/frontends/exchange.h"
#include "gateway/frontends/sru/request.h"

#define SRUGATE_NAMESPACE "urn:srugate:1"
#define DIAGNOSTICS_SCHEMA "info:srw/schema/1/diagnostics-v1.1"

#define ZING "http://www.loc.gov/zing/"
#define OASIS "http://docs.oasis-open.org/ns/search-ws/"

/* All that a reply is written from. */
typedef struct {
    const exchange *exchange;
    const sru_request *request;
    const database_settings *database; /* NULL if there is none of that name */
    const result_page *page;           /* NULL for explain, and if the request has a problem */
} sru_reply;

/* Opens the reply's top element, for xml_close() to end. */
void sru_open_reply(xml_writer *xml, const sru_request *request);

/* Writes a record's schema, packing and data into an open zs:record. */
typedef void sru_content_fn(xml_writer *xml, const void *context);
void sru_write_record_data(xml_writer *xml, const sru_request *request, const char *schema,
                           sru_content_fn *write, const void *context);

/* Writes a diagnostic in the place of a record's data. */
void sru_write_surrogate(xml_writer *xml, const sru_request *request, diag_code code,
                         const char *reason);

/* If the reply has a page or the caller has a token, this opens zs:extraResponseData, writes any
 * token and returns true. */
bool sru_open_extra_data(xml_writer *xml, const sru_reply *reply);

/* Writes the diagnostics of the request or of the page, if there are any. */
void sru_write_problems(xml_writer *xml, const sru_reply *reply);
