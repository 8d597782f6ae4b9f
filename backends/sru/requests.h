/* Requests to an SRU server. */
#pragma once

#include "backends/source.h"
#include "base/io/http_client.h"

/* The operation's own parameters: names and values in turn, in the order of the SOAP schema, and
 * then NULL. One whose value is NULL is left out. The request's texts are in the arena. */
http_client_request remote_request(arena *arena, const source_settings *settings,
                                   remote_version version, const char *operation,
                                   const char *const *parameters);

/* The body that such a request has in SOAP. */
const char *remote_envelope(arena *arena, remote_version version, const char *operation,
                            const char *const *parameters);
