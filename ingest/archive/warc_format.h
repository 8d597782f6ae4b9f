/* What the writing and the reading of WARC records share. */
#pragma once

#include "base/arena.h"

#include <zlib.h>

#define WARC_VERSION "WARC/1.1"
#define WARC_RECORD_END "\r\n\r\n"
#define WARC_DIGEST_PREFIX "sha256:"
#define WARC_PROFILE_SAME_PAYLOAD "http://netpreserve.org/warc/1.1/revisit/identical-payload-digest"
#define WARC_PROFILE_NOT_MODIFIED "http://netpreserve.org/warc/1.1/revisit/server-not-modified"

/* A metadata record with this field is a WARC_NOARCHIVE. */
#define WARC_ROBOTS_FIELD "X-Robots-Tag"

/* Each record is a gzip member with this header. No checksum covers it, so it is never varied. */
#define WARC_GZIP_HEADER "\x1F\x8B\x08\0\0\0\0\0\0\x03"

enum {
    WARC_GZIP_HEADER_SIZE = sizeof WARC_GZIP_HEADER - 1,
    WARC_GZIP_WINDOW = MAX_WBITS + 16,
    WARC_SHA256_SIZE = 32,
    WARC_BUFFER_SIZE = 16 << 10,
};

static inline const char *warc_sha256_text(arena *arena, const guint8 digest[WARC_SHA256_SIZE])
{
    char *text = arena_alloc(arena, 2 * WARC_SHA256_SIZE + 1);
    for (size_t i = 0; i < WARC_SHA256_SIZE; i++) {
        text[2 * i] = "0123456789abcdef"[digest[i] >> 4];
        text[2 * i + 1] = "0123456789abcdef"[digest[i] & 0xF];
    }
    return text;
}
