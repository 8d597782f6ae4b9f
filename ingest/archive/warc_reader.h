/* Finds and reads the captures in an archive, also while a crawl adds to it. The calls block. A
 * reader is cheap to open and is used by one thread at a time, so open one for each job.
 *
 * Addresses are compared exactly, apart from their percent-encoding, the case of the host, a
 * default port and a fragment. */
#pragma once

#include "base/arena.h"
#include "ingest/archive/warc_capture.h"

typedef struct warc_reader warc_reader;

/* A folder that no crawl has made yet is an empty archive. */
warc_reader *warc_reader_open(const char *folder, GError **error);
void warc_reader_free(warc_reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(warc_reader, warc_reader_free)

/* It is false if the folder is missing, or has nothing of an archive in it. */
bool warc_reader_has_archive(const warc_reader *reader);

/* Returns the address's warc_captures of every status, the oldest first. Their strings are in the
 * arena. The array is empty while the page says "noarchive". */
GArray *warc_reader_versions(warc_reader *reader, const char *url, arena *arena, GError **error);

/* Whether the capture was made by a writer that had this `site` in its options. */
bool warc_capture_is_of_site(const warc_capture *capture, const char *site);

/* Counts the folder's WARC files that were written for none of the sites, which end with NULL. A
 * folder that cannot be read has none. */
size_t warc_count_files_of_others(const char *folder, const char *const *sites);

/* Returns for each address the first whole capture with the status 200 whose body has this MD5 or
 * SHA-256, which is in hexadecimal. The oldest comes first, and there are at most 1,000. It
 * includes addresses that say "noarchive", so offer only what warc_reader_versions() gives too. */
GArray *warc_reader_with_digest(warc_reader *reader, const char *digest, arena *arena,
                                GError **error);

/* A capture's response, as the site would have sent it whole. */
typedef struct {
    int status;
    const warc_header *headers; /* The values are the site's bytes, which may not be UTF-8. */
    size_t header_count;
    gint64 size;
    struct warc_record *body;
} warc_copy;

/* Reads the whole body once to check it against its digest, and fails with ERROR_DAMAGED if it is
 * damaged or missing. The copy does not depend on the reader or the capture. */
warc_copy *warc_copy_open(warc_reader *reader, const warc_capture *capture, GError **error);
void warc_copy_free(warc_copy *copy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(warc_copy, warc_copy_free)

/* Returns the first header with the name, in any case, or NULL. */
const char *warc_copy_header(const warc_copy *copy, const char *name);

/* Reads the next part of the body. Returns its length, 0 at the end, or -1. */
gssize warc_copy_read(warc_copy *copy, void *buffer, size_t size, GError **error);

/* Reads the rest of the body into memory. Look at `size` first. */
GBytes *warc_copy_read_all(warc_copy *copy, GError **error);
