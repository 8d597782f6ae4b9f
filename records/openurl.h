/* Citations as OpenURL links, in the key/encoded-value form of Z39.88-2004. */
#pragma once

#include "records/citation.h"
#include "records/record.h"

/* The link to `resolver`, which may have a query of its own. It belongs to the record. */
const char *openurl_of(record *record, const char *resolver);
