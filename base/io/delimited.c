#include "base/io/delimited.h"

#include <string.h>

delimited_reader delimited_new(input_file *file, char separator)
{
    return (delimited_reader){.longest_quoted = 32 * 1024,
                              .longest_row = G_MAXSIZE,
                              .inner_line_end = ' ',
                              .texts = g_string_new(NULL),
                              .starts = g_array_new(false, false, sizeof(size_t)),
                              .file = file,
                              .separator = separator,
                              .next_line = 1};
}

void delimited_clear(delimited_reader *rows)
{
    g_string_free(rows->texts, true);
    g_array_unref(rows->starts);
}

static bool ends_cell(const delimited_reader *self, char c)
{
    return c == self->separator || c == '\n' || c == '\r';
}

static bool skip(delimited_reader *self, char c)
{
    size_t length;
    bool is_next = *input_file_view(self->file, self->next, 1, &length) == c && length > 0;
    self->next += is_next;
    return is_next;
}

static const char *skip_spaces(const char *c, const char *end)
{
    while (c < end && *c == ' ')
        c++;
    return c;
}

/* Returns NULL unless the whole cell is in quotes, and `end` if the text ends inside them. Files
 * with tabs seldom quote their cells, and there a title may begin with a quote of its own. */
static const char *closing_quote(const delimited_reader *self, const char *opening, const char *end)
{
    for (const char *c = opening + 1; c < end; c++) {
        if (*c == '\t' && self->separator == '\t')
            return NULL;
        if (*c != '"')
            continue;
        const char *after = skip_spaces(c + 1, end);
        if (after == end || ends_cell(self, *after))
            return c;
        if (*++c != '"')
            return NULL;
    }
    return end;
}

static void append(delimited_reader *self, const char *bytes, size_t length)
{
    self->is_too_long |= self->texts->len + length > self->longest_row;
    if (!self->is_too_long)
        g_string_append_len(self->texts, bytes, (gssize)length);
}

/* Reads nothing unless the cell is in quotes. */
static void read_quoted(delimited_reader *self)
{
    size_t length;
    if (*input_file_view(self->file, self->next, 1, &length) != '"')
        return;
    const char *opening = input_file_view(self->file, self->next, self->longest_quoted, &length);
    const char *end = opening + MIN(length, self->longest_quoted);
    const char *closing = closing_quote(self, opening, end);
    self->has_open_quote |= closing == end && length < self->longest_quoted;
    if (!closing || closing == end)
        return;
    for (const char *c = opening + 1; c < closing; c++) {
        c += *c == '"' || (*c == '\r' && c[1] == '\n');
        bool is_line_end = *c == '\n' || *c == '\r';
        self->next_line += is_line_end;
        append(self, is_line_end ? &self->inner_line_end : c, 1);
    }
    self->next += closing + 1 - opening;
}

static void read_unquoted(delimited_reader *self)
{
    for (size_t length = 1, used = 1; used == length && length > 0; self->next += used) {
        const char *bytes = input_file_view(self->file, self->next, 1, &length);
        for (used = 0; used < length && !ends_cell(self, bytes[used]);)
            used++;
        append(self, bytes, used);
    }
}

static void read_cell(delimited_reader *self)
{
    size_t start = self->texts->len;
    while (skip(self, ' '))
        continue;
    read_quoted(self);
    read_unquoted(self);
    if (self->is_too_long)
        return;
    for (size_t i = start; i < self->texts->len; i++)
        self->texts->str[i] = self->texts->str[i] ? self->texts->str[i] : DELIMITED_NUL;
    g_string_truncate(self->texts, start + strlen(g_strstrip(self->texts->str + start)));
    g_string_append_c(self->texts, '\0');
    g_array_append_val(self->starts, start);
}

bool delimited_next(delimited_reader *rows)
{
    size_t length;
    input_file_view(rows->file, rows->next, 1, &length);
    if (length == 0)
        return false;
    rows->offset = rows->next;
    rows->line = rows->next_line++;
    rows->is_too_long = rows->has_open_quote = false;
    g_string_truncate(rows->texts, 0);
    g_array_set_size(rows->starts, 0);
    do
        read_cell(rows);
    while (skip(rows, rows->separator));
    bool has_return = skip(rows, '\r');
    rows->has_line_end = skip(rows, '\n') || has_return;
    return true;
}

const char *delimited_cell(const delimited_reader *rows, size_t column)
{
    return column < rows->starts->len
               ? rows->texts->str + g_array_index(rows->starts, size_t, column)
               : "";
}
