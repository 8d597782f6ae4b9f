/* Errors as the problem documents of RFC 9457. Each function finishes the message. */
#pragma once

#include "gateway/frontends/exchange.h"

/* For a problem that the status says enough about. */
void problem_send_status(exchange *exchange, unsigned status, const char *reason);

/* The document's type is the URI of the diagnostic. */
void problem_send(exchange *exchange, const diag *problem);

/* Sends the first of the page's problems, with how each source has fared. */
void problem_send_page(exchange *exchange, const result_page *page);
