/* Filling a store from files. Bad records and files are named on standard error, and skipped. */
#pragma once

#include "backends/settings.h"
#include "store/loading.h"

typedef struct {
    size_t stored[STORE_OUTCOMES];
    size_t bad_records;
    size_t bad_files;
    size_t empty_files; /* Those of the bad files that have no record, sound or damaged. */
    bool has_id_column; /* A file was a table with the column that --id names. */
    bool lacks_charset; /* Some of the bad records were skipped because their charset is unknown. */
} load_counts;

typedef struct {
    const char *charset; /* It is interned, or NULL. */
    marc_syntax syntax;
    size_t max_record;
    const char *id_field; /* Or NULL. */
    size_t max_unpacked;
    bool must_be_whole; /* A file that only may have been cut short counts as damaged. */
} load_options;

/* Adds to the counts. The path "-" is standard input. It fails only if the store does, or if the
 * file changes while it is read. */
bool load_file(store *store, store_loader *loader, const char *path, const load_options *options,
               load_counts *counts, GError **error);

/* How many of the records are in the store now, whether or not they were there before. */
size_t load_counts_good(const load_counts *counts);

/* Loads a source that is a file into a store in memory, and changes the source's url to that
 * store's, in the arena. The store lasts until the result is closed. */
store *load_into_memory(source_settings *settings, arena *arena, GError **error);
