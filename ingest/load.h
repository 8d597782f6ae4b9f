/* Filling a store from files. Bad records and files are named on standard error, and skipped. */
#pragma once

#include "gateway/config/config.h"
#include "store/loading.h"

typedef struct {
    size_t stored[STORED_KINDS];
    size_t bad_records;
    size_t bad_files;
    bool lacks_charset; /* which is why some of the bad records were skipped */
} load_tally;

typedef struct {
    const char *charset; /* interned, or NULL */
    marc_syntax syntax;
    size_t max_record;
} load_options;

/* "-" is standard input. Fails only if the store does. */
bool load_file(store_writer *store, const char *path, const load_options *options,
               load_tally *tally, GError **error);

size_t load_tally_good(const load_tally *tally);

/* Loads each source that is a file into a store in memory, and gives it that store's address.
 * The stores last as long as the config. */
bool load_file_sources(config *config, GError **error);
