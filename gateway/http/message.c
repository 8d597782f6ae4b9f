#include "gateway/http/message.h"

#include "base/text/decode.h"
#include "base/text/text.h"

#include <string.h>

http_message http_message_new(const http_transport *transport, arena *arena)
{
    return (http_message){.transport = transport,
                          .arena = arena,
                          .body = g_string_new(NULL),
                          .reply = g_string_new(NULL),
                          .headers = g_ptr_array_new()};
}

void http_message_clear(http_message *message)
{
    g_string_free(message->body, true);
    if (message->upload_fields)
        g_string_free(message->upload_fields, true);
    g_string_free(message->reply, true);
    g_ptr_array_unref(message->headers);
}

const char *http_message_header(const http_message *message, const char *name)
{
    return message->transport->header(message, name);
}

const char *http_message_cookie(const http_message *message, const char *name)
{
    arena *arena = message->arena;
    const char *all = arena_printf(arena, "; %s", http_message_header(message, "Cookie"));
    const char *found = strstr(all, arena_printf(arena, " %s=", name));
    found = found ? strchr(found, '=') + 1 : NULL;
    return found ? arena_strndup(arena, found, strcspn(found, "; ")) : NULL;
}

const char *http_message_charset(const http_message *message)
{
    return arena_take(message->arena, charset_in_media_type(message->content_type));
}

bool http_message_has_type(const http_message *message, const char *types)
{
    const char *type = message->content_type;
    return text_is_one_of(arena_strndup(message->arena, type, strcspn(type, "; ")), types);
}

bool http_message_is_post(const http_message *message)
{
    return g_str_equal(message->method, "POST");
}

void http_message_read_form(const http_message *message, parameters *given)
{
    parameters_add_form(given, message->query, strlen(message->query), NULL);
    if (!http_message_is_post(message))
        return;
    /* A form that was typed into a file ends in a line break. */
    const char *form = message->body->str;
    size_t length = message->body->len;
    while (length > 0 && g_ascii_isspace(form[length - 1]))
        length--;
    parameters_add_form(given, form, length, http_message_charset(message));
}

parameters http_message_parameters(const http_message *message)
{
    parameters given = {.arena = message->arena};
    http_message_read_form(message, &given);
    g_clear_pointer(&given.problem, diag_free);
    return given;
}

void http_message_wait_for_turn(http_message *message, loop_fn *go_on, void *context)
{
    message->transport->wait_for_turn(message, go_on, context);
}

void http_message_wait(http_message *message, loop_fn *cancel, void *context)
{
    message->when_client_leaves = (http_callback){cancel, context};
}

void http_message_release_held(http_message *message)
{
    loop_fn *release = g_steal_pointer(&message->release_held.function);
    if (release)
        release(message->release_held.context);
    message->held_bytes = 0;
}

bool http_message_hold(http_message *message, size_t bytes, loop_fn *release, void *context)
{
    http_message_release_held(message);
    message->held_bytes = bytes;
    if (!message->transport->count_memory(message))
        return false;
    message->release_held = (http_callback){release, context};
    return true;
}

void http_message_add_header(http_message *message, const char *name, const char *value)
{
    g_ptr_array_add(message->headers, (char *)name);
    g_ptr_array_add(message->headers, (char *)value);
}

void http_message_set_header(http_message *message, const char *name, const char *value)
{
    for (guint i = 0; i < message->headers->len; i += 2)
        if (g_str_equal(message->headers->pdata[i], name))
            g_ptr_array_remove_range(message->headers, i, 2);
    http_message_add_header(message, name, value);
}

void http_message_begin(http_message *message, unsigned status, const char *content_type)
{
    if (message->status)
        return;
    message->status = status;
    http_message_add_header(message, "Content-Type", content_type);
    http_message_add_header(message, "X-Content-Type-Options", "nosniff");
}

void http_message_flush(http_message *message, const char *content_type)
{
    /* Without this header, nginx would hold the part back until the reply was whole. */
    if (!message->status)
        http_message_add_header(message, "X-Accel-Buffering", "no");
    http_message_begin(message, HTTP_OK, content_type);
    message->is_unfinished = true;
    message->transport->send(message);
}

void http_message_finish(http_message *message, unsigned status, const char *content_type)
{
    http_message_begin(message, status, content_type);
    http_message_wait(message, NULL, NULL);
    message->is_unfinished = false;
    message->transport->send(message);
}

static bool offer_error(http_message *message, unsigned status, const char *reason)
{
    if (status < HTTP_BAD_REQUEST || message->status || !message->send_error)
        return false;
    g_string_truncate(message->reply, 0);
    return g_steal_pointer(&message->send_error)(message->error_context, status, reason);
}

void http_message_send_text(http_message *message, unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *line = text_one_line(text);
    if (offer_error(message, status, line))
        return;
    g_string_printf(message->reply, "%s\n", line);
    http_message_finish(message, status, "text/plain; charset=utf-8");
}

void http_message_add_retry_after(http_message *message, milliseconds wait)
{
    http_message_add_header(message, "Retry-After",
                            arena_printf(message->arena, "%" G_GINT64_FORMAT, wait / 1000 + 1));
}

void http_message_retry_later(http_message *message, unsigned status, milliseconds wait,
                              const char *reason)
{
    http_message_add_retry_after(message, wait);
    http_message_send_text(message, status, "%s", reason);
}

bool http_message_discard_reply(http_message *message)
{
    if (message->is_unfinished)
        return false;
    message->status = 0;
    g_string_truncate(message->reply, 0);
    g_ptr_array_set_size(message->headers, 0);
    return true;
}

void http_message_abort(http_message *message)
{
    http_message_wait(message, NULL, NULL);
    message->transport->send(message);
}
