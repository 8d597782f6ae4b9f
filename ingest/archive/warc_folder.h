/* The names and locks of an archive's files.
 *
 * A WARC file is known by its final name. While it is being written, that has WARC_OPEN_ENDING
 * after it and its writer has it locked. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

#define WARC_ENDING ".warc.gz"
#define WARC_OPEN_ENDING ".open"
#define WARC_CDXJ_ENDING ".cdxj"

typedef struct {
    char *path;
    int handle; /* for openat() and the like */
} warc_folder;

/* Fails with ERROR_GONE if there is no such folder. */
warc_folder *warc_folder_open(const char *path, GError **error);
void warc_folder_free(warc_folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(warc_folder, warc_folder_free)

/* Writers share this lock, and the making of a new index needs it alone. It lasts until the folder
 * is freed. Fails with ERROR_LOCKED. */
bool warc_folder_lock(warc_folder *folder, bool alone, GError **error);

/* Makes new names durable. */
void warc_folder_sync(warc_folder *folder);

/* Returns the final names of the WARC files, the oldest first. With `with_lost`, it includes those
 * of which only the CDXJ index is left. */
GPtrArray *warc_folder_list(warc_folder *folder, bool with_lost, GError **error);

/* Returns the size of the WARC file under either name, or -1. */
gint64 warc_folder_file_size(warc_folder *folder, const char *name);
bool warc_folder_has(warc_folder *folder, const char *name);

/* Sets the error from errno, as in "cannot write FOLDER/NAME: ...", and returns false. */
bool warc_folder_fail(const warc_folder *folder, const char *verb, const char *name,
                      GError **error);

const char *warc_cdxj_name(arena *arena, const char *name);

typedef struct {
    char *name;
    char *open_name;
    int handle;
    bool is_open;
    gint64 size;
} warc_file;

/* Opens it under either name, for reading. Fails with ERROR_GONE if it has neither. */
warc_file *warc_file_open(warc_folder *folder, const char *name, GError **error);

/* Opens and locks it, and it can be written if it is still open. Fails with ERROR_LOCKED if another
 * has it. */
warc_file *warc_file_claim(warc_folder *folder, const char *name, GError **error);

/* Returns what the names of a site's files end in, for the caller to free. It has a digest of the
 * site's address without its scheme and last slash, so a file's name says who may see its captures.
 */
char *warc_site_ending(const char *site);

/* Makes an empty one, which is open and locked. */
warc_file *warc_file_create(warc_folder *folder, const char *site, GError **error);

void warc_file_free(warc_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(warc_file, warc_file_free)
