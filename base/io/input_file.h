/* Reads a file that another program may change meanwhile. The file is never mapped, since touching
 * a page of a mapped file that has been shortened kills the process. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct input_file input_file;

/* Anything other than a regular file, such as a pipe, is read into memory at once. */
input_file *input_file_open(const char *path, GError **error);

/* The bytes are not copied, and must outlive the input_file. */
input_file *input_file_of_bytes(const char *bytes, size_t length);

/* Returns another handle on the same file, for use on another thread. Free it before `file`. */
input_file *input_file_share(const input_file *file);

void input_file_free(input_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(input_file, input_file_free)

/* Returns the size that the file had when it was opened. Any thread may call this. */
size_t input_file_size(const input_file *file);

/* Returns the bytes from `offset` on, which are valid until the next call. `*length` is at least
 * `wanted` unless the file ends sooner, and is often more. Once the file has changed or a read has
 * failed, `*length` is 0, so old and new bytes are never mixed. */
const char *input_file_view(input_file *file, size_t offset, size_t wanted, size_t *length);

/* Copies up to `room` bytes, and returns how many. */
size_t input_file_copy(input_file *file, size_t offset, char *buffer, size_t room);

/* Fails with ERROR_CHANGED if the file has been written to since it was opened, or could not be
 * read. Call it after reading, since a change looks like the end of the file. Renaming another file
 * over this one does not count as a change. */
bool input_file_check(input_file *file, GError **error);

/* Works like g_file_get_contents(), but fails if the file changes while it is being read. */
bool input_file_read_all(const char *path, char **bytes, size_t *length, GError **error);
