/* The form in which `search` prints its hits, for one query or for a batch. */
#pragma once

#include "base/io/csv_writer.h"
#include "gateway/config/config.h"
#include "gateway/search/hit.h"
#include "records/citation/openurl.h"
#include "records/formats/record_stream.h"

typedef enum { OUTPUT_TABLE, OUTPUT_CSV, OUTPUT_JSON, OUTPUT_RECORDS, OUTPUT_UNKNOWN } output_form;

typedef struct {
    output_form form;
    const database_settings *database;
    link_resolver resolver;
    csv_writer csv;
    record_stream stream; /* It has a format only with OUTPUT_RECORDS. */
} search_output;

/* `format` is the value of --format, or NULL. */
output_form output_form_named(const char *format);

/* `separator` is for CSV. */
search_output output_new(config *settings, const database_settings *database, const char *format,
                         char separator);

/* Writes the hit's record to the stream. It fails if the format cannot hold that. */
bool output_record(const search_output *output, const hit *hit, GError **error);
