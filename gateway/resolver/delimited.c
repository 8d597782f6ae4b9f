#include "gateway/resolver/delimited.h"

#include <string.h>

/* A quote that is not closed within this is a character like any other. */
enum { LONGEST_QUOTED = 32 * 1024 };

delimited delimited_new(const char *text, size_t length, char separator)
{
    return (delimited){text,
                       text + length,
                       separator,
                       0,
                       1,
                       g_string_new(NULL),
                       g_array_new(false, false, sizeof(size_t))};
}

void delimited_clear(delimited *rows)
{
    g_string_free(rows->texts, true);
    g_array_unref(rows->starts);
}

static bool ends_cell(const delimited *self, const char *c)
{
    return c == self->end || *c == self->separator || *c == '\n' || *c == '\r';
}

/* NULL unless the cell is wholly in quotes. In a file with tabs, titles may well begin with one. */
static const char *closing_quote(const delimited *self)
{
    const char *limit = self->next + MIN(self->end - self->next, LONGEST_QUOTED);
    for (const char *c = self->next + 1;
         *self->next == '"' && c < limit && !(*c == '\t' && self->separator == '\t'); c++) {
        if (*c == '"' && ends_cell(self, c + 1))
            return c;
        if (*c == '"' && *++c != '"')
            break;
    }
    return NULL;
}

static void read_cell(delimited *self)
{
    size_t start = self->texts->len;
    const char *closing = self->next < self->end ? closing_quote(self) : NULL;
    const char *c = self->next;
    if (closing) {
        for (c++; c < closing; c += *c == '"' ? 2 : 1) {
            self->next_line += *c == '\n';
            g_string_append_c(self->texts, *c == '\n' || *c == '\r' ? ' ' : *c);
        }
        c = closing + 1;
    } else {
        while (!ends_cell(self, c))
            c++;
        g_string_append_len(self->texts, self->next, c - self->next);
    }
    self->next = c;
    g_string_truncate(self->texts, start + strlen(g_strstrip(self->texts->str + start)));
    g_string_append_c(self->texts, '\0');
    g_array_append_val(self->starts, start);
}

bool delimited_next(delimited *rows)
{
    if (rows->next == rows->end)
        return false;
    rows->line = rows->next_line++;
    g_string_truncate(rows->texts, 0);
    g_array_set_size(rows->starts, 0);
    for (read_cell(rows); rows->next < rows->end && *rows->next == rows->separator; read_cell(rows))
        rows->next++;
    rows->next += rows->next < rows->end && *rows->next == '\r';
    rows->next += rows->next < rows->end && *rows->next == '\n';
    return true;
}

const char *delimited_cell(const delimited *rows, size_t column)
{
    return column < rows->starts->len
               ? rows->texts->str + g_array_index(rows->starts, size_t, column)
               : "";
}
