#include "gateway/http/access_log.h"

#include "base/error.h"
#include "base/text/form.h"
#include "base/text/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Each field is cut at this length, so that a whole line fits into one write to a pipe. */
enum { LONGEST = 1500 };

int access_log_open(const char *path, GError **error)
{
    int log = g_str_equal(path, "-") ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640);
    if (log < 0)
        error_set(error, "access-log: cannot write to %s: %s", path, g_strerror(errno));
    return log;
}

static void append_escaped(GString *line, const char *text, const char *kept)
{
    g_autofree char *start = g_strndup(text, MIN(strlen(text), LONGEST));
    size_t most = MIN(line->len + LONGEST, 2 * LONGEST + LONGEST / 2);
    g_string_append_uri_escaped(line, start, kept, false);
    g_string_truncate(line, most);
}

static bool names_secret(arena *arena, form_span encoded)
{
    form_text name = form_decode(arena, encoded, NULL);
    return !form_text_is_sound(name) || strcasestr(name.text, "token") ||
           strcasestr(name.text, "passw");
}

static void append_query(GString *line, const http_message *request)
{
    g_autoptr(GString) kept = g_string_new(NULL);
    form_span rest = {request->query, strlen(request->query)};
    for (form_field field; form_next_field(&rest, &field);)
        if (!names_secret(request->arena, field.name))
            g_string_append_len(g_string_append_c(kept, kept->len ? '&' : '?'), field.name.start,
                                (gssize)form_field_length(field));
    if (request->posted_query && request->body->len > 0)
        g_string_append_uri_escaped(g_string_append(kept, kept->len ? "&query=" : "?query="),
                                    request->posted_query, NULL, false);
    append_escaped(line, kept->str, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "%?");
}

static const char *address_of(const http_message *request)
{
    const client_address *client = &request->client;
    bool is_known = memcmp(&client->address, &(ip_address){0}, sizeof(ip_address)) != 0;
    return is_known ? ip_write(request->arena, client->address) : client->name;
}

void access_log_write(int log, const logged_request *logged)
{
    const http_message *request = logged->message;
    char when[40];
    strftime(when, sizeof when, " [%d/%b/%Y:%H:%M:%S +0000] \"",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    g_autoptr(GString) line = g_string_append(g_string_new(address_of(request)), " - ");
    append_escaped(line, request->user ? request->user : "-", "@");
    append_escaped(g_string_append(line, when), request->method, NULL);
    append_escaped(g_string_append_c(line, ' '), logged->path,
                   G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "%");
    if (logged->shows_query)
        append_query(line, request);
    append_escaped(g_string_append_c(line, ' '), logged->version, "/");
    g_string_append_printf(line, "\" %u %zu %" G_GINT64_FORMAT "\n", logged->status, logged->bytes,
                           logged->time);
    /* A full disk, or a reader that has stalled, is no reason to stop serving. */
    G_GNUC_UNUSED bool is_written =
        poll(&(struct pollfd){log, POLLOUT, 0}, 1, 0) > 0 && write(log, line->str, line->len) > 0;
}
