/* Adds records to a store, all in one transaction. */
#pragma once

#include "records/record.h"

typedef struct store_writer store_writer;

typedef enum {
    STORED_NEW,
    STORED_BESIDE,  /* new, though a different record has its id */
    STORED_OVER,    /* in place of its earlier self */
    STORED_ALREADY, /* byte for byte */
    STORED_LATER,   /* its later self is there, and stays */
    /* The rest are for deletions. */
    STORED_DELETED,
    STORED_NONE_TO_DELETE,
    STORED_SEVERAL_TO_DELETE, /* so that none is */
    STORED_KINDS,
} store_outcome;

store_writer *store_writer_open(const char *url, GError **error);

/* What has not been committed is undone. */
void store_writer_free(store_writer *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(store_writer, store_writer_free)

/* No record replaces one that came in the same file. */
void store_writer_next_file(store_writer *writer);

/* After a failure the writer can only be freed. */
bool store_writer_add(store_writer *writer, record *record, store_outcome *outcome, GError **error);
bool store_writer_commit(store_writer *writer, GError **error);
