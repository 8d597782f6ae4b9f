/* Reads a file that another program may change meanwhile. The file is never mapped, since touching
 * a page of a mapped file that has been shortened kills the process. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct input_file input_file;

/* Anything other than a regular file, such as a pipe, is at once copied to a temporary file. */
input_file *input_file_open(const char *path, GError **error);

/* The bytes are not copied, and must outlive the input_file. */
input_file *input_file_of_bytes(const char *bytes, size_t length);

/* Returns an empty file, to be filled by input_file_append() before it is read. It is in memory
 * while it is small, and then in TMPDIR or /var/tmp, where it has no name. */
input_file *input_file_new_temporary(void);
bool input_file_append(input_file *file, const char *bytes, size_t length, GError **error);

/* Returns another handle on the same file, for use on another thread. Free it before `file`. */
input_file *input_file_share(const input_file *file);

/* Works like input_file_share(), but the result has only `length` bytes, from `start` on. */
input_file *input_file_part(const input_file *file, size_t start, size_t length);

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

/* Whether the file has that text at the offset. */
bool input_file_has(input_file *file, size_t offset, const char *text);

/* Returns the offset of the first byte from `offset` on that is not white space, or the size. */
size_t input_file_skip_space(input_file *file, size_t offset);

/* Whether the file's first 128 KiB, as bytes, match a regular expression. */
bool input_file_start_matches(input_file *file, const char *expression);

/* Fails with ERROR_CHANGED if the file has been written to since it was opened, or could not be
 * read. Call it after reading, since a change looks like the end of the file. Renaming another file
 * over this one does not count as a change. */
bool input_file_check(input_file *file, GError **error);

/* Works like g_file_get_contents(), but fails if the file changes while it is being read. */
bool input_file_read_all(const char *path, char **bytes, size_t *length, GError **error);
