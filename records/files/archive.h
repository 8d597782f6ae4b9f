/* Unpacks gzip, zip and tar into temporary files. The whole archive is unpacked and checked before
 * any of it can be read. */
#pragma once

#include "base/io/input_file.h"

/* docs/files.md states these. Once an archive has unpacked to ARCHIVE_FREE_BYTES, it may not grow
 * to more than ARCHIVE_MAX_GROWTH times its packed size. Catalogues grow up to about 30 times. */
enum {
    ARCHIVE_FREE_BYTES = 64 << 20,
    ARCHIVE_MAX_GROWTH = 250,
    ARCHIVE_MAX_MEMBERS = 100000,
    ARCHIVE_MAX_DEPTH = 3,
};

typedef struct {
    const char *name; /* Its interned path, or NULL for the one content of a file. */
    const input_file *within;
    size_t start;
    size_t length;
} archive_member;

typedef struct {
    GArray *members;
    GPtrArray *temporary_files;
} unpacked_archive;

/* Lists the files that the archive holds, in its order. An archive among them is unpacked in turn.
 * Folders, hidden files and the like are left out. A file that is no archive is its own one member.
 *
 * Fails if the archive is damaged, or unpacks to more than `most` bytes. */
bool archive_unpack(input_file *file, size_t most, unpacked_archive *unpacked, GError **error);

void unpacked_archive_clear(unpacked_archive *unpacked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(unpacked_archive, unpacked_archive_clear)

/* Free the result before the archive is cleared. */
input_file *archive_member_open(const archive_member *member);
