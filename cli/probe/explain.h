/* What an SRU server says of itself. It is only a list of things to try. */
#pragma once

#include "cli/probe/trials.h"

/* Each is a list with spaces between the names, and may be "". */
typedef struct {
    const char *indexes;
    const char *schemas;
} explanation;

explanation explanation_of(trials *trials);
