/* Many records as one file: ISO 2709, or a collection in an XML format. */
#pragma once

#include "records/record.h"

#include <stdio.h>

typedef struct {
    FILE *file;
    const record_format *format;
    /* Give the bytes that came in wherever they are in this format and say more than we would. */
    bool as_loaded;
} record_stream;

void record_stream_begin(const record_stream *stream);
void record_stream_end(const record_stream *stream);

/* Adds a comment between records. False if the format has no place for one. */
bool record_stream_note(const record_stream *stream, const char *note);

/* `link` may be NULL. Fails for a record that the format cannot hold. */
bool record_stream_write(const record_stream *stream, record *record, const char *link,
                         GError **error);
