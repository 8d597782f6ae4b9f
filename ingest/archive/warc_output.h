/* Appends records to a WARC file, each as a gzip member. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct warc_output warc_output;

typedef struct {
    const char *fields; /* whole lines, without the block's digest and length */
    const GString *head;
    const void *body; /* The block is the head and then the body. */
    size_t body_length;
} warc_new_record;

warc_output *warc_output_new(void);
void warc_output_free(warc_output *output);

/* Writes at `*offset`, and moves that past the record. Sets errno if it fails, and part of the
 * record may then have been written. */
bool warc_output_write(warc_output *output, int file, gint64 *offset,
                       const warc_new_record *record);

const char *warc_new_record_id(arena *arena);
const char *warc_sha256(arena *arena, const void *bytes, size_t length);
