/* Builds the HTTP requests that are sent to another SRU server, as GET, POST or SOAP. */
#pragma once

#include "backends/sru/settings.h"
#include "base/io/http_client.h"

/* `parameters` holds names and values alternately, in the order of the SOAP schema, and ends with
 * NULL. A parameter whose value is NULL is left out. The request's strings are in the arena. */
http_client_request remote_request(arena *arena, const source_settings *settings,
                                   remote_version version, const char *operation,
                                   const char *const *parameters);

/* Returns the SOAP envelope that remote_request() would send for these arguments. */
const char *remote_envelope(arena *arena, remote_version version, const char *operation,
                            const char *const *parameters);
