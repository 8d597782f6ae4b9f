/* The parts that all SRU replies share. */
#pragma once

#include "gateway/protocol/sru_request.h"

#define SRUGATE_NAMESPACE "urn:srugate:1"

/* Opens the reply's top element, for xml_close() to end. */
void sru_open_reply(xml_writer *xml, const sru_request *request);

/* Writes a record's schema, packing and data into an open zs:record. */
typedef void sru_content_fn(xml_writer *xml, const void *context);
void sru_write_record_data(xml_writer *xml, const sru_request *request, const char *schema,
                           sru_content_fn *write, const void *context);

void sru_write_diagnostic(xml_writer *xml, sru_version version, const diag *problem);

/* Writes nothing if there are none. */
void sru_write_diagnostics(xml_writer *xml, sru_version version, const diag *const *problems,
                           size_t count);
