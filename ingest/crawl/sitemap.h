/* Reads a sitemap or an index of sitemaps, as sitemaps.org defines them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The protocol's limits. The size is that of the file when it is not compressed. */
enum { SITEMAP_MOST_BYTES = 50 << 20, SITEMAP_MOST_ADDRESSES = 50000 };

typedef void sitemap_entry_fn(void *context, const char *address, bool is_sitemap);

/* The file is XML, or text with an address on each line, and may be compressed with gzip. Even if
 * this fails, `take` has been called for the addresses before the fault. */
bool sitemap_read(const char *bytes, size_t length, sitemap_entry_fn *take, void *context,
                  GError **error);
