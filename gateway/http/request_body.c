#include "gateway/http/request_body.h"

#include <string.h>

enum { FORM_BUFFER_SIZE = 16 * 1024, MOST_TIMES_THE_LIMIT = 16 };

/* A browser shows a reply only after it has sent its whole file. So a file that is too large is
 * read and dropped, if it passes the limit by no more than this and comes within the body's time.
 */
#define MOST_SKIPPED_BYTES ((guint64)4 << 30)

static guint64 longest_body(const request_body *self)
{
    return self->limit + (self->message->upload_fields ? MOST_SKIPPED_BYTES : 0);
}

static bool are_fields_too_long(const request_body *self)
{
    const GString *fields = self->message->upload_fields;
    return fields && fields->len > self->limits->request_body;
}

static bool is_too_long(const request_body *self)
{
    return self->received > longest_body(self) || are_fields_too_long(self);
}

static void keep_bytes(request_body *self, GString *kept, const char *bytes, size_t size)
{
    if (request_quota_take_buffer(&self->message->quota, size))
        g_string_append_len(kept, bytes, (gssize)size);
    else
        self->is_dropped = true;
}

/* Only the form's first file is kept. */
static void take_file_piece(request_body *self, const char *bytes, uint64_t offset, size_t size)
{
    http_message *message = self->message;
    if (message->is_file_too_large || offset != message->body->len)
        return;
    message->is_file_too_large = offset + size > self->limit;
    if (message->is_file_too_large)
        g_string_truncate(message->body, 0);
    else
        keep_bytes(self, message->body, bytes, size);
}

static void take_field_piece(request_body *self, const char *name, const char *bytes,
                             uint64_t offset, size_t size)
{
    g_autofree char *label = g_uri_escape_string(name, NULL, false);
    g_autofree char *value = size ? g_uri_escape_bytes((const guint8 *)bytes, size, NULL) : NULL;
    g_autofree char *piece =
        offset == 0 ? g_strconcat("&", label, "=", value, NULL) : g_strconcat("", value, NULL);
    keep_bytes(self, self->message->upload_fields, piece, strlen(piece));
}

static enum MHD_Result take_uploaded_piece(void *context, enum MHD_ValueKind kind, const char *name,
                                           const char *file_name, const char *type,
                                           const char *encoding, const char *bytes, uint64_t offset,
                                           size_t size)
{
    (void)kind, (void)type, (void)encoding;
    if (file_name)
        take_file_piece(context, bytes, offset, size);
    else if (name && !is_too_long(context))
        take_field_piece(context, name, bytes, offset, size);
    return MHD_YES;
}

size_t request_body_begin(request_body *body, http_message *message, const config_limits *limits,
                          struct MHD_Connection *handle, bool may_bring_file)
{
    *body = (request_body){.message = message, .limits = limits};
    if (may_bring_file && http_message_has_type(message, "multipart/form-data"))
        body->upload =
            MHD_create_post_processor(handle, FORM_BUFFER_SIZE, take_uploaded_piece, body);
    message->upload_fields = body->upload ? g_string_new(NULL) : NULL;
    body->limit = body->upload ? limits->document_size : limits->request_body;
    size_t announced =
        g_ascii_strtoull(http_message_header(message, MHD_HTTP_HEADER_CONTENT_LENGTH), NULL, 10);
    if (announced > longest_body(body))
        body->received = announced;
    return body->upload ? MIN(announced, body->limit) : 0;
}

bool request_body_is_wanted(const request_body *body)
{
    return body->received <= longest_body(body);
}

void request_body_add(request_body *body, const char *bytes, size_t size)
{
    body->received += size;
    body->is_dropped |= is_too_long(body);
    if (body->is_dropped)
        return;
    if (body->upload)
        MHD_post_process(body->upload, bytes, size);
    else
        keep_bytes(body, body->message->body, bytes, size);
}

bool request_body_is_far_too_long(const request_body *body)
{
    return body->received >
           (body->upload ? longest_body(body) : MOST_TIMES_THE_LIMIT * body->limit);
}

void request_body_end(request_body *body)
{
    g_clear_pointer(&body->upload, MHD_destroy_post_processor);
}

bool request_body_check(const request_body *body)
{
    http_message *message = body->message;
    if (are_fields_too_long(body))
        http_message_send_text(message, HTTP_TOO_LARGE,
                               "The form is longer than %zu bytes (limits: request-body).",
                               body->limits->request_body);
    else if (is_too_long(body))
        http_message_send_text(message, HTTP_TOO_LARGE,
                               "The body is longer than %zu bytes (limits: %s).", body->limit,
                               message->upload_fields ? "document-size" : "request-body");
    else if (body->is_dropped)
        http_message_retry_later(message, HTTP_UNAVAILABLE, 0, NO_BUFFERS);
    else
        return true;
    return false;
}
