/* SRU's SOAP binding, through gSOAP. For the loop's thread only. */
#pragma once

#include "gateway/frontends/exchange.h"
#include "gateway/frontends/sru/request.h"

typedef enum { SOAP_NONE, SOAP_1_1, SOAP_1_2 } soap_version;

typedef struct {
    soap_version version;
    sru_version highest; /* The latest that the request's namespace allows. */
} soap_binding;

/* Reads the body into `given`. If it is no SRU request, answers with a fault and returns false. */
bool soap_read_request(exchange *exchange, parameters *given, soap_binding *binding);

/* Adds only the x- parameters, and refuses nothing. */
void soap_read_extensions(const exchange *exchange, parameters *given);

/* Appends an envelope to `out`, around what `write_body` appends to it. */
void soap_write_reply(soap_version version, GString *out, loop_fn *write_body, void *context);

const char *soap_media_type(soap_version version);
