/* The index in which srugate itself looks captures up. It is an SQLite file in the archive's
 * folder, and holds nothing that the WARC files lack. Every transaction is short, so that writers
 * and readers can share it without a -wal. */
#pragma once

#include "ingest/archive/warc_capture.h"
#include "ingest/archive/warc_folder.h"

#define WARC_INDEX_NAME "lookup.db"

/* So many captures are added in one transaction at most. */
enum { WARC_INDEX_BATCH = 1000 };

/* Stands for the indexed length of a file that the index does not know, or knows only in part. */
enum { WARC_NOT_INDEXED = -1 };

typedef struct warc_index warc_index;

/* Fails with ERROR_GONE if there is none. */
warc_index *warc_index_open(const warc_folder *folder, GError **error);

/* Makes the file if there is none. */
warc_index *warc_index_open_to_write(const warc_folder *folder, const char *name, GError **error);

/* Returns a private copy, once the whole index has been checked. */
warc_index *warc_index_checked_copy(warc_index *index, GError **error);

void warc_index_free(warc_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(warc_index, warc_index_free)

/* Adds warc_captures of one file, and notes up to which length the file is now indexed. */
bool warc_index_add(warc_index *index, const char *file, const GArray *captures, gint64 indexed,
                    GError **error);
bool warc_index_forget(warc_index *index, const char *file, GError **error);
bool warc_index_length(warc_index *index, const char *file, gint64 *indexed, GError **error);

/* Adds the names of the files that it knows, which are in the arena. */
bool warc_index_files(warc_index *index, arena *arena, GPtrArray *names, GError **error);

typedef enum {
    WARC_FIND_VERSIONS,  /* all at the address `text`, the oldest first */
    WARC_FIND_LAST_SENT, /* the last 200 that the address `text` sent up to the date `number` */
    WARC_FIND_ORIGINALS, /* the responses with the SHA-256 `text`, the newest first */
    WARC_FIND_BY_SHA256, /* see warc_reader_with_digest() */
    WARC_FIND_BY_MD5,
    WARC_FIND_IN_FILE, /* a batch from the file `text` that begins at the offset `number` */
} warc_search;

/* Returns warc_captures, whose strings are in the arena. A revisit gets its size and the like from
 * its original, except with WARC_FIND_IN_FILE, which gives what its own record says. */
GArray *warc_index_find(warc_index *index, warc_search search, const char *text, gint64 number,
                        arena *arena, GError **error);
