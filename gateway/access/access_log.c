#include "gateway/access/access_log.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Each field is cut at one of these lengths, so that a whole line fits into one write to a pipe. */
enum { LONGEST_NAME = 150, LONGEST_PATH = 800, LONGEST_PARAMETERS = 1500, LONGEST_QUERY = 800 };

int access_log_open(const char *path, GError **error)
{
    int log = g_str_equal(path, "-") ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640);
    if (log < 0)
        error_set(error, "access-log: cannot write to %s: %s", path, g_strerror(errno));
    return log;
}

static void append_escaped(GString *line, const char *text, const char *kept, size_t longest)
{
    g_autofree char *start = g_strndup(text, strnlen(text, longest));
    size_t end = line->len + longest;
    g_string_append_uri_escaped(line, start, kept, false);
    g_string_truncate(line, end);
}

/* These could end the line, or change how a terminal shows it. */
static bool must_be_escaped(gunichar c)
{
    GUnicodeType type = g_unichar_type(c);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR || (type == G_UNICODE_FORMAT && c <= 0xFFFF);
}

/* Writes the inside of a JSON string, in which a person can still read any script. */
static void append_readable(GString *line, const char *text, size_t longest)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, 2 * longest));
    size_t end = line->len + longest;
    const char *next = valid;
    for (; *next && line->len < end; next = g_utf8_next_char(next)) {
        gunichar c = g_utf8_get_char(next);
        if (must_be_escaped(c))
            g_string_append_printf(line, "\\u%04x", c);
        else
            g_string_append_unichar(g_string_append(line, c == '"' || c == '\\' ? "\\" : ""), c);
    }
    g_string_append(line, *next ? "…" : "");
}

static void append_search(GString *line, const logged_search *search, bool shows_query)
{
    g_string_append_printf(line, " protocol=%s database=", search->protocol);
    append_readable(line, search->database, LONGEST_NAME);
    if (search->has_failed)
        g_string_append(line, " hits=-");
    else
        g_string_append_printf(line, " hits=%zu", search->hits);
    if (search->corrected_hits > 0)
        g_string_append_printf(line, " corrected=%zu", search->corrected_hits);
    if (search->is_incomplete)
        g_string_append(line, " complete=no");
    if (shows_query && search->query) {
        append_readable(g_string_append(line, " query=\""), search->query, LONGEST_QUERY);
        g_string_append_c(line, '"');
    }
}

static GString *begin_line(const client_address *client)
{
    g_autoptr(arena) scratch = arena_new();
    bool is_known = memcmp(&client->address, &(ip_address){0}, sizeof(ip_address)) != 0;
    return g_string_new(is_known ? ip_write(scratch, client->address) : client->name);
}

static void append_request(GString *line, const logged_request *logged)
{
    append_escaped(line, logged->method, NULL, LONGEST_NAME);
    append_escaped(g_string_append_c(line, ' '), logged->path,
                   G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "%", LONGEST_PATH);
    if (logged->shows_query && logged->parameters && *logged->parameters)
        append_escaped(g_string_append_c(line, '?'), logged->parameters,
                       G_URI_RESERVED_CHARS_ALLOWED_IN_PATH "%?", LONGEST_PARAMETERS);
    append_escaped(g_string_append_c(line, ' '), logged->version, "/", LONGEST_NAME);
}

void access_log_write(int log, const logged_request *logged)
{
    if (log < 0)
        return;
    char when[40];
    strftime(when, sizeof when, " [%d/%b/%Y:%H:%M:%S +0000] \"",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    g_autoptr(GString) line = g_string_append(begin_line(logged->client), " - ");
    append_escaped(line, logged->user ? logged->user : "-", "@", LONGEST_NAME);
    append_request(g_string_append(line, when), logged);
    g_string_append_printf(line, "\" %u %zu %" G_GINT64_FORMAT, logged->status, logged->bytes,
                           logged->time);
    if (logged->search.protocol) {
        append_search(line, &logged->search, logged->shows_query);
        g_string_append_printf(line, " %" G_GINT64_FORMAT, logged->time);
    }
    g_string_append_c(line, '\n');
    /* A full disk, or a reader that has stalled, is no reason to stop serving. */
    G_GNUC_UNUSED bool is_written =
        poll(&(struct pollfd){log, POLLOUT, 0}, 1, 0) > 0 && write(log, line->str, line->len) > 0;
}
