/* What the access log may show of an HTTP request's parameters. */
#pragma once

#include "gateway/http/message.h"

/* The query string without tokens and passwords, and with the query that a POST has brought. It
 * lasts as long as the message. */
const char *request_log_parameters(const http_message *request);
