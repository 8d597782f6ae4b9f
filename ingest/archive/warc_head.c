#include "ingest/archive/warc_head.h"

#include "base/for_each.h"
#include "base/text/text.h"

#define SECRET_FIELDS "Authorization Proxy-Authorization Cookie Cookie2 Set-Cookie Set-Cookie2"
#define CODING_FIELDS "Transfer-Encoding Content-Encoding"
#define RENAMED "X-Crawler-"

enum { MAX_FIRST_LINE = 32 << 10, ROOM_FOR_LAST_FIELDS = 1024 };

static void add_field(arena *arena, warc_head *head, char *line)
{
    char *colon = strchr(line, ':');
    if (!colon || colon == line)
        return;
    *colon = '\0';
    head->fields = arena_grow(arena, head->fields, head->count, sizeof *head->fields);
    head->fields[head->count++] = (warc_header){g_strchomp(line), g_strstrip(colon + 1)};
}

/* Ends the line, which may be folded, and returns the next. */
static char *cut_line(char *line)
{
    for (char *at = line;; at++) {
        at += strcspn(at, "\r\n");
        if (!*at)
            return at;
        bool is_empty = at == line || (at == line + 1 && *line == ' ');
        if (*at == '\n' && (is_empty || (at[1] != ' ' && at[1] != '\t'))) {
            *at = '\0';
            return at + 1;
        }
        *at = ' ';
    }
}

warc_head warc_head_parse(arena *arena, const char *text)
{
    warc_head head = {0};
    bool has_ended = false;
    for (char *line = arena_strdup(arena, text), *next; *line; line = next) {
        next = cut_line(line);
        g_strchomp(line);
        if (!head.first_line || (has_ended && g_str_has_prefix(line, "HTTP/"))) {
            head = (warc_head){.first_line = line};
            has_ended = false;
        } else if (!*line) {
            has_ended = true;
        } else if (!has_ended) {
            add_field(arena, &head, line);
        }
    }
    return head.first_line ? head : (warc_head){.first_line = ""};
}

const char *warc_head_find(const warc_head *head, const char *name)
{
    FOR_EACH_IN (const warc_header, field, head->fields, head->count)
        if (g_ascii_strcasecmp(field->name, name) == 0)
            return field->value;
    return NULL;
}

int warc_head_status(const warc_head *response)
{
    const char *space = strchr(response->first_line, ' ');
    if (!text_after(response->first_line, "HTTP/") || !space)
        return 0;
    space += strspn(space, " ");
    return strspn(space, DIGITS) == 3 ? (int)g_ascii_strtoll(space, NULL, 10) : 0;
}

const char *warc_head_media_type(arena *arena, const warc_head *response)
{
    const char *type = warc_head_find(response, "Content-Type");
    size_t length = 0;
    while (type && g_ascii_isgraph(type[length]) && type[length] != ';')
        length++;
    return length > 0 ? arena_strndup(arena, type, length) : "";
}

static void write_field(const char *prefix, const warc_header *field, GString *out)
{
    size_t length = strlen(field->name) + strlen(field->value);
    if (!text_is_one_of(field->name, SECRET_FIELDS) &&
        out->len + length < WARC_MAX_HEAD - ROOM_FOR_LAST_FIELDS)
        g_string_append_printf(out, "%s%s: %s\r\n", prefix, field->name, field->value);
}

void warc_head_write_fields(const warc_head *head, GString *out)
{
    FOR_EACH_IN (const warc_header, field, head->fields, head->count)
        write_field("", field, out);
}

void warc_head_write_request(const warc_head *request, GString *out)
{
    g_string_append_printf(out, "%.*s\r\n", MAX_FIRST_LINE, request->first_line);
    warc_head_write_fields(request, out);
    g_string_append(out, "\r\n");
}

void warc_head_write_response(const warc_head *response, size_t body_length, GString *out)
{
    const char *status = strchr(response->first_line, ' ');
    status += strspn(status, " ");
    g_string_append_printf(out, "HTTP/1.%d %.*s%s\r\n",
                           text_after(response->first_line, "HTTP/1.0") ? 0 : 1, MAX_FIRST_LINE,
                           status, strchr(status, ' ') ? "" : " ");
    char length[sizeof "18446744073709551615"];
    g_snprintf(length, sizeof length, "%zu", body_length);
    bool has_length = false;
    FOR_EACH_IN (const warc_header, field, response->fields, response->count) {
        bool is_length = text_is_one_of(field->name, "Content-Length");
        bool is_untrue = is_length ? !g_str_equal(field->value, length)
                                   : text_is_one_of(field->name, CODING_FIELDS);
        size_t before = out->len;
        write_field(is_untrue ? RENAMED : "", field, out);
        has_length |= is_length && !is_untrue && out->len > before;
    }
    if (!has_length)
        g_string_append_printf(out, "Content-Length: %s\r\n", length);
    g_string_append(out, "\r\n");
}
