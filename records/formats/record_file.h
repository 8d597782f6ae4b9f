/* The records in a file of ISO 2709 or XML. One that is damaged costs only itself. */
#pragma once

#include "base/io/input_file.h"
#include "records/record.h"

typedef struct {
    size_t number; /* from 1, counting bad records too */
    size_t offset;
    size_t line; /* 0 unless the file is XML */
} file_place;

typedef struct {
    const char *charset; /* interned, or NULL; XML declares its own */
    marc_syntax syntax;  /* of ISO 2709 records */
    size_t max_record;
    /* Gets each record to keep, or NULL and why it cannot be read. Returns false to stop. */
    bool (*take)(void *context, record *record, const file_place *place, const char *fault);
    void *context;
} record_sink;

/* Fails if the file is in none of these formats or holds no record; or with ERROR_CHANGED, when the
 * records that were given are only some of the file's. */
bool record_file_read(input_file *file, const record_sink *sink, GError **error);

#define RECORD_TOO_LONG "it is longer than %zu bytes (limits: record-size)"
