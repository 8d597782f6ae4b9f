#include "gateway/resolver/delimited.h"

#include <string.h>

/* A quote that is not closed within this is a character like any other. */
enum { LONGEST_QUOTED = 32 * 1024 };

delimited_reader delimited_new(const char *text, size_t length, char separator)
{
    return (delimited_reader){.next = text,
                              .end = text + length,
                              .separator = separator,
                              .next_line = 1,
                              .texts = g_string_new(NULL),
                              .starts = g_array_new(false, false, sizeof(size_t))};
}

void delimited_clear(delimited_reader *rows)
{
    g_string_free(rows->texts, true);
    g_array_unref(rows->starts);
}

static bool ends_cell(const delimited_reader *self, const char *c)
{
    return c == self->end || *c == self->separator || *c == '\n' || *c == '\r';
}

/* Returns NULL unless the whole cell is in quotes. Files with tabs seldom quote their cells, and
 * there a title may begin with a quote of its own. */
static const char *closing_quote(const delimited_reader *self)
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

static void read_cell(delimited_reader *self)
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

bool delimited_next(delimited_reader *rows)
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

const char *delimited_cell(const delimited_reader *rows, size_t column)
{
    return column < rows->starts->len
               ? rows->texts->str + g_array_index(rows->starts, size_t, column)
               : "";
}
