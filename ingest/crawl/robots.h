/* Reads robots.txt, by RFC 9309. */
#pragma once

#include "base/io/loop.h"

enum { ROBOTS_LONGEST_FILE = 500 * 1024 };

/* The rules of a robots.txt that apply to srugate. */
typedef struct {
    GArray *rules;
    milliseconds delay;  /* From Crawl-delay; or 0. */
    GPtrArray *sitemaps; /* Their addresses, as the file has them. */
} robots_file;

/* Gives the file's lines as ASCII, with other bytes percent-encoded. If the file has been cut, its
 * last line is dropped. The caller frees the text. */
char *robots_text(const char *bytes, size_t length, bool is_cut);

robots_file *robots_parse(const char *text);
void robots_free(robots_file *robots);

/* `path` is a path with its query, as web_address_path() gives it. */
bool robots_allow(const robots_file *robots, const char *path);

/* Whether the path begins with the pattern, in which * stands for any text, and a last $ for the
 * end. Both must have been through web_address_encode(). */
bool robots_pattern_matches(const char *pattern, const char *path);
