/* Heads, which are a first line and named fields. WARC records and HTTP messages both have one. */
#pragma once

#include "base/arena.h"
#include "ingest/archive/warc_capture.h"

/* No head that is written is longer, and none that is longer is read. */
enum { WARC_MAX_HEAD = 256 << 10 };

typedef struct {
    const char *first_line;
    warc_header *fields;
    size_t count;
} warc_head;

/* Joins folded lines, and passes over those that are no field. If the text has several heads, the
 * result is the last that begins with "HTTP/". */
warc_head warc_head_parse(arena *arena, const char *text);

/* Returns the first field with the name, in any case, or NULL. */
const char *warc_head_find(const warc_head *head, const char *name);

/* Returns the status of a response, or 0 if it has none. */
int warc_head_status(const warc_head *response);

/* Returns the Content-Type without parameters, or "". */
const char *warc_head_media_type(arena *arena, const warc_head *response);

/* Writes the fields, apart from those that hold passwords or cookies. */
void warc_head_write_fields(const warc_head *head, GString *out);

/* These write an HTTP head as the archive keeps it. That of a response describes a body of this
 * length, which has neither chunks nor a content encoding. */
void warc_head_write_request(const warc_head *request, GString *out);
void warc_head_write_response(const warc_head *response, size_t body_length, GString *out);
