/* Checks an archive's files against their digests, and its indexes against the files. It changes
 * nothing, and a crawl may write meanwhile. */
#pragma once

#include "ingest/archive/warc_indexing.h"

typedef enum {
    WARC_FAULT_MISSING,     /* a whole WARC file */
    WARC_FAULT_DAMAGED,     /* part of one */
    WARC_FAULT_LOST,        /* a capture that was in such a part */
    WARC_FAULT_NO_ORIGINAL, /* a revisit whose body is in no sound record */
    WARC_FAULT_INDEX,
    WARC_FAULT_KINDS
} warc_fault_kind;

typedef struct {
    warc_fault_kind kind;
    const char *file; /* its name in the folder */
    gint64 offset;
    const char *text;
} warc_fault;

typedef void warc_fault_fn(void *context, const warc_fault *fault);

/* Returns false only if the check could not be made. The totals count sound captures. */
bool warc_verify(const char *path, warc_fault_fn *report, void *context, warc_totals *totals,
                 GError **error);
