/* What an archive's index knows of one response. */
#pragma once

#include "base/arena.h"
#include "base/io/http_status.h"

#include <stdbool.h>

typedef enum {
    WARC_RESPONSE,     /* The record has the body. */
    WARC_SAME_PAYLOAD, /* The site sent a body that another record has. */
    WARC_NOT_MODIFIED, /* The site answered 304. The capture has the status and type of the copy. */
    WARC_NOARCHIVE,    /* It is no copy, but a note that the page has begun to forbid copies. */
} warc_kind;

typedef struct {
    const char *url;
    gint64 date; /* a timestamp */
    warc_kind kind;
    int status;
    const char *media_type; /* without parameters; "" if the site gave none */
    const char *sha256;     /* of the body, in lower-case hexadecimal */
    const char *md5;
    gint64 size; /* of the body */
    bool is_truncated;

    const char *file; /* the name of the WARC file, and the record's place in it */
    gint64 offset;
    gint64 length;
    const char *record_id;
} warc_capture;

/* Returns a copy whose strings are in the arena. */
static inline warc_capture warc_capture_copy(arena *arena, const warc_capture *capture)
{
    warc_capture copy = *capture;
    const char **texts[] = {&copy.url, &copy.media_type, &copy.sha256,
                            &copy.md5, &copy.file,       &copy.record_id};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = arena_strdup(arena, *texts[i]);
    return copy;
}

/* Whether an address's captures, the oldest first, have a WARC_NOARCHIVE after the last document.
 */
static inline bool warc_captures_are_closed(const GArray *captures)
{
    for (guint i = captures->len; i-- > 0;) {
        const warc_capture *each = &g_array_index(captures, warc_capture, i);
        if (each->kind == WARC_NOARCHIVE || each->status == HTTP_OK)
            return each->kind == WARC_NOARCHIVE;
    }
    return false;
}

typedef struct {
    const char *name;
    const char *value;
} warc_header;
