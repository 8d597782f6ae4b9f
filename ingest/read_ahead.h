/* Reads a file's records and indexes them on another thread, a little ahead of the caller, who
 * meanwhile writes them to a store. */
#pragma once

#include "records/files/record_file.h"
#include "store/loading.h"

typedef struct {
    file_position position;
    /* It is one of three: a record with its index words, a fault, or bytes that the store probably
     * has. */
    record *record;
    const indexed_record *indexed;
    char *fault;
    record_original unread;
    gint64 digest; /* That of `unread`. */
} prepared_record;

/* Both functions are called on the caller's thread, before read_ahead() returns. They return false
 * to stop it. */
typedef struct {
    bool (*take_record)(void *context, const prepared_record *next);
    /* Gets the indexer of the records before, when that is full and at the end. */
    bool (*take_vocabulary)(void *context, store_indexer *indexer);
    void *context;
} prepared_sink;

/* Reads the file as record_file_read() does, with the options in `how`. */
bool read_ahead(const store *store, const store_loader *loader, input_file *file, record_sink how,
                const prepared_sink *sink, GError **error);
