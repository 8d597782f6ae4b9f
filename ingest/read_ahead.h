/* Reading a file's records and preparing them for a store, on another thread and a little ahead. */
#pragma once

#include "records/formats/record_file.h"
#include "store/entry.h"

typedef struct {
    file_place place;
    char *fault; /* if there is no record */
    store_entry entry;
} prepared_record;

/* Both are called on the caller's thread, and return false to stop. */
typedef struct {
    bool (*take)(void *context, const prepared_record *next);
    /* Gets the words of the records that it has had, from time to time and at the end. */
    bool (*take_vocabulary)(void *context, vocabulary *filled);
    void *context;
} prepared_sink;

/* As record_file_read(), with the options of `how`. */
bool read_ahead(input_file *file, record_sink how, const prepared_sink *sink, GError **error);
