/* Checking, mending, backing up, restoring and exporting a store. The `error` of these functions
 * must not be NULL. */
#pragma once

#include "records/formats/record_stream.h"
#include "store/store.h"

typedef struct {
    gint64 records;
    gint64 format;
    bool is_outdated;           /* Opening it to write will upgrade its format. */
    bool lacks_checksums;       /* It is in SQLite, and its pages have no checksums. */
    bool has_only_index_damage; /* This is set after a failure. */
} store_summary;

/* Reads the whole store, and fails with ERROR_DAMAGED if it finds damage. An SQLite store is
 * checked in a temporary copy, so that loads need not wait. */
bool store_verify(db_address address, db_limit to_connect, store_summary *summary, GError **error);

/* Upgrades a store that exists, and makes its index anew, even if that is damaged. It refuses a
 * store with any other damage, of which the present index is evidence. */
bool store_repair_index(db_address address, const local_indexes *indexes, GError **error);

/* Verifies a store, and copies all of it into an SQLite store at `path`, which has checksums. The
 * file appears only when it is complete, and replaces nothing but an earlier backup of that store.
 */
bool store_back_up(db_address address, const char *path, store_summary *summary, GError **error);

typedef struct {
    const local_indexes *indexes; /* NULL stands for those of the backup. */
    bool accepts_loss;            /* It goes on even if the two seem to have been mixed up. */
} store_restore_options;

typedef struct {
    gint64 records;
    gint64 put_back;  /* Those of them that the store had lost, or had in another version. */
    gint64 withdrawn; /* The records that the store had, and the backup has not. */
} store_restore_counts;

/* Verifies the SQLite store at `path`, and gives its content to the store at the address, wholly or
 * not at all. What differs from that store's former content is published as a change. */
bool store_restore(const char *path, db_address address, store_restore_options options,
                   store_restore_counts *counts, GError **error);

/* Writes all records, in the order in which they were first stored. One that is damaged, or that
 * the format cannot hold, is logged and counted in `*skipped`. */
bool store_export(const char *url, const record_stream *stream, size_t *skipped, GError **error);
