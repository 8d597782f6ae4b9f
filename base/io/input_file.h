/* Reading a file that another program may change meanwhile. It is never mapped, since touching a
 * page of a mapped file that has been shortened kills the process. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct input_file input_file;

/* What is not a regular file, such as a pipe, is read into memory at once. */
input_file *input_file_open(const char *path, GError **error);

/* The bytes are not copied, and must outlast it. */
input_file *input_file_of_bytes(const char *bytes, size_t length);

/* A second reader, which another thread may use while the first is in use. It must be freed first.
 */
input_file *input_file_share(const input_file *file);

void input_file_free(input_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(input_file, input_file_free)

/* As it was when the file was opened. Any thread may ask. */
size_t input_file_size(const input_file *file);

/* The bytes from `offset` on, which last until the next call. There are at least `wanted` unless
 * the file ends sooner, and often more. Once the file has changed or a read has failed, there are
 * none, so no mixture of old and new bytes is ever given. */
const char *input_file_view(input_file *file, size_t offset, size_t wanted, size_t *length);

/* Copies up to `room` bytes, and returns how many. */
size_t input_file_copy(input_file *file, size_t offset, char *buffer, size_t room);

/* Fails with ERROR_CHANGED if the file has been written to since it was opened, or could not be
 * read. Every reader must ask at its end. Renaming another file over it does no harm. */
bool input_file_check(input_file *file, GError **error);

/* Like g_file_get_contents(), which would take a file that shrinks for a shorter one. */
bool input_file_read_all(const char *path, char **bytes, size_t *length, GError **error);
