/* Writes many records as one file, in ISO 2709 or as a collection in an XML format. */
#pragma once

#include "records/record.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    const record_format *format;
    /* Write a record's original bytes if they are in this format, and either it is ISO 2709 or
     * reading them has lost something. */
    bool as_loaded;
} record_stream;

void record_stream_begin(const record_stream *stream);
void record_stream_end(const record_stream *stream);

/* Adds a comment between records. Returns false if the format has no comments. */
bool record_stream_note(const record_stream *stream, const char *note);

/* `link` may be NULL. Fails for a record that the format cannot hold. */
bool record_stream_write(const record_stream *stream, record *record, const char *link,
                         GError **error);
