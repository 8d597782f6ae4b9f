/* Reads the indexes and schemas that an SRU server lists in its explain record. Such a record is
 * often wrong, so the probe takes it only as a list of things to try. */
#pragma once

#include "cli/probe/session.h"

/* Each is a list with spaces between the names, and may be "". */
typedef struct {
    const char *indexes;
    const char *schemas;
} explain_names;

explain_names explain_names_fetch(probe_session *session);
