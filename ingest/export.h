/* A store's records as one file, in the order in which they were first loaded. */
#pragma once

#include "records/formats/record_stream.h"

/* A record that the format cannot hold is named on standard error, and counted in `*skipped`. */
bool export_store(const char *url, const record_stream *stream, size_t *skipped, GError **error);
