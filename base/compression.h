/* Compresses a few kilobytes at a time with LZ4, which takes about a microsecond to undo. The
 * result is the length in four bytes, the lowest first, and then one LZ4 block. Stores keep it, so
 * it is part of their format. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The most bytes that can be compressed at once. It is more than a database takes as one value. */
enum { MOST_COMPRESSED = 2000 * 1000 * 1000 };

/* The bytes take less room if much of them is in a model, which may be NULL. They can then be had
 * again only with the same model. Only the end of a longer model than this is used. */
enum { LONGEST_MODEL = 64 * 1024 };
void compress_append(GString *out, const char *bytes, size_t length, const GString *model);

/* Returns false, and appends nothing, if it finds the bytes to be damaged. */
bool decompress_append(GString *out, const char *compressed, size_t size, const GString *model);
