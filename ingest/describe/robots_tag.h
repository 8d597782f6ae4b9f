/* Reads what one page forbids crawlers to do with it. */
#pragma once

enum {
    ROBOTS_NOINDEX = 1,
    ROBOTS_NOFOLLOW = 2,
    ROBOTS_NOARCHIVE = 4,
    ROBOTS_NOSNIPPET = 8,
    ROBOTS_ALL_BITS = 15
};

/* These give the bits for srugate in an X-Robots-Tag, and in the content of a meta tag. */
unsigned robots_read_header(const char *value);
unsigned robots_read_meta(const char *content);
