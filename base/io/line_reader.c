#include "base/io/line_reader.h"

#include <string.h>

/* DOS ends a file with this character. */
#define SUBSTITUTE "\x1A"

line_reader line_reader_new(input_file *file, size_t longest)
{
    return (line_reader){.text = g_string_new(NULL), .file = file, .longest = longest};
}

void line_reader_clear(line_reader *lines)
{
    g_string_free(lines->text, true);
}

static bool skip(line_reader *self, const char *text)
{
    bool is_next = input_file_has(self->file, self->next, text);
    self->next += is_next ? strlen(text) : 0;
    return is_next;
}

static void read_text(line_reader *self)
{
    GString *text = g_string_truncate(self->text, 0);
    for (size_t length = 1, used = 1; used == length && length > 0; self->next += used) {
        const char *bytes = input_file_view(self->file, self->next, 1, &length);
        for (used = 0; used < length && bytes[used] != '\n' && bytes[used] != '\r';)
            used++;
        g_string_append_len(text, bytes, (gssize)MIN(used, self->longest + 1 - text->len));
    }
    for (char *c = text->str; (c += strlen(c)) < text->str + text->len;)
        *c = *SUBSTITUTE;
}

bool line_reader_next(line_reader *lines)
{
    do {
        /* Files that were joined end to end have a byte-order mark at each joint. */
        skip(lines, "\uFEFF");
        lines->offset = lines->next;
        lines->number++;
        read_text(lines);
        bool has_return = skip(lines, "\r");
        lines->has_end = skip(lines, "\n") || has_return;
        if (strspn(lines->text->str, " \t" SUBSTITUTE) < lines->text->len)
            return true;
    } while (lines->has_end);
    return false;
}
