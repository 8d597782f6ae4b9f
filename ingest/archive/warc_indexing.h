/* Brings an archive's indexes into line with its WARC files. */
#pragma once

#include "ingest/archive/warc_index.h"

/* Gives a file that is wholly indexed its final name and its CDXJ index. The caller has it locked.
 */
bool warc_close_file(warc_folder *folder, warc_index *index, warc_file *file, GError **error);

/* Finishes the files that killed writers have left, and indexes those that the index lacks. */
bool warc_catch_up(warc_folder *folder, warc_index *index, GError **error);

typedef struct {
    size_t files;
    size_t captures;
    size_t damaged; /* stretches of files that were passed over */
} warc_totals;

/* Makes all of an archive's indexes anew from the sound records in its files. Readers use the
 * former index until it has ended. Fails with ERROR_LOCKED while a crawl writes to the archive. */
bool warc_reindex(const char *path, warc_totals *totals, GError **error);

/* Whether the path is that of a folder with a file of an archive. */
bool warc_is_archive(const char *path);
