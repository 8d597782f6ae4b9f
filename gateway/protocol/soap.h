/* SRU's SOAP binding, through gSOAP. For the loop's thread only. */
#pragma once

#include "gateway/protocol/exchange.h"
#include "gateway/protocol/sru_request.h"

typedef enum { SOAP_NONE, SOAP_1_1, SOAP_1_2 } soap_version;

typedef struct {
    soap_version version;
    sru_version highest; /* that the request's namespace allows */
} soap_binding;

/* Reads the body into `given`. If it is no SRU request, answers with a fault and returns false. */
bool soap_read_request(exchange *exchange, parameters *given, soap_binding *binding);

/* Append the envelope that goes before a reply's XML, and after it. */
void soap_open_reply(soap_version version, GString *out);
void soap_close_reply(soap_version version, GString *out);

const char *soap_media_type(soap_version version);
