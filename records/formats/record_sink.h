/* How the records of a file are read, and where they go. */
#pragma once

#include "records/record.h"

typedef struct {
    size_t number; /* Records are counted from 1, including the damaged ones. */
    size_t offset;
    size_t line; /* It is 0 unless the file is XML. */
} file_position;

typedef struct {
    const char *charset;  /* An interned name, or NULL. XML declares its own charset. */
    marc_syntax syntax;   /* The syntax of ISO 2709 records. */
    const char *id_field; /* What the user gave to --id, such as "999c"; or NULL. */
    size_t max_record;    /* A record with more bytes than this is refused. */
    /* Is called for each record, and must free it. For a record that cannot be read, it gets NULL
     * and the reason. It returns false to stop the reading. */
    bool (*take)(void *context, record *record, const file_position *position, const char *fault);
    /* If it is not NULL, it is offered each ISO 2709 record before that is parsed. It returns true
     * if it has dealt with the record, which is then neither parsed nor given to `take`. */
    bool (*take_unread)(void *context, const record_original *original,
                        const file_position *position);
    void *context;
} record_sink;

#define RECORD_TOO_LONG "it is longer than %zu bytes (limits: record-size)"
