#include "cli/batch/list_file.h"

#include "base/error.h"
#include "base/io/delimited.h"
#include "base/io/text_file.h"
#include "base/text/text.h"
#include "records/files/file_type.h"

/* docs/batch.md states it. */
enum { LONGEST_ROW = 256 * 1024 };

struct list_file {
    arena *arena;
    input_file *bytes;
    input_file *text;
    list_layout layout;
    delimited_reader rows; /* It has no file until the layout is known. */
    size_t number;
};

static bool refuse_type(const file_type *type, GError **error)
{
    return !type ||
           error_fail(error, "it seems to be %s; save the list as CSV or plain text, in UTF-8",
                      type->name);
}

static bool open_text(list_file *self, const list_options *options, GError **error)
{
    if (!refuse_type(file_type_of_bytes(self->bytes), error))
        return false;
    self->text = text_file_open(self->bytes, options->charset, error);
    return self->text && refuse_type(file_type_of_text(self->text), error) &&
           text_file_check_utf8(self->text, error);
}

list_file *list_file_open(const list_options *options, GError **error)
{
    bool is_piped = g_str_equal(options->path, "-");
    g_autoptr(list_file) self = g_new0(list_file, 1);
    self->arena = arena_new();
    self->bytes = input_file_open(is_piped ? "/dev/stdin" : options->path, error);
    if (!self->bytes)
        return NULL;
    const char *column = text_repair(self->arena, options->column, NULL);
    if (!open_text(self, options, error) ||
        !layout_find(self->arena, self->text, column, options->kind, &self->layout, error)) {
        g_prefix_error(error, "%s: ", is_piped ? "standard input" : options->path);
        return NULL;
    }
    self->rows = delimited_new(self->text, self->layout.separator);
    self->rows.longest_row = LONGEST_ROW;
    self->rows.inner_line_end = '\n';
    while (self->number < self->layout.header_row && delimited_next(&self->rows))
        self->number++;
    return g_steal_pointer(&self);
}

void list_file_free(list_file *list)
{
    if (list->rows.file)
        delimited_clear(&list->rows);
    g_clear_pointer(&list->text, input_file_free);
    g_clear_pointer(&list->bytes, input_file_free);
    arena_free(list->arena);
    g_free(list);
}

const list_layout *list_file_layout(const list_file *list)
{
    return &list->layout;
}

size_t list_file_size(const list_file *list)
{
    return input_file_size(list->text);
}

bool list_file_check(list_file *list, GError **error)
{
    return input_file_check(list->text, error) && input_file_check(list->bytes, error);
}

/* How many cells the row has, up to the last that is not empty. */
static size_t filled_width(const delimited_reader *rows)
{
    size_t width = rows->starts->len;
    while (width > 0 && !*delimited_cell(rows, width - 1))
        width--;
    return width;
}

/* Lists that were joined end to end repeat their byte-order mark and their header. */
static const char *cell_at(const list_file *self, size_t column)
{
    const char *cell = delimited_cell(&self->rows, column);
    return g_str_has_prefix(cell, "\uFEFF") ? cell + strlen("\uFEFF") : cell;
}

static bool is_passed_over(const list_file *self)
{
    const list_layout *layout = &self->layout;
    size_t width = filled_width(&self->rows);
    const char *first = cell_at(self, 0);
    return width == 0 || (width == 1 && (text_after(first, "# ") || text_after(first, "sep="))) ||
           (layout->header_row > 0 &&
            g_str_equal(cell_at(self, layout->column), layout->names[layout->column]));
}

/* Cells beyond the last column are kept as part of that. */
static const char **copy_cells(const list_file *self, arena *arena)
{
    size_t width = self->layout.width;
    const char **cells = arena_array(arena, const char *, width);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < width; i++) {
        g_string_assign(text, cell_at(self, i));
        for (size_t k = width, end = i + 1 == width ? filled_width(&self->rows) : 0; k < end; k++)
            g_string_append_printf(text, "%c%s", self->layout.separator, cell_at(self, k));
        cells[i] = text_repair(arena, text->str, NULL);
    }
    return cells;
}

static const char *find_fault(const list_file *self, arena *arena)
{
    const list_layout *layout = &self->layout;
    const char *cell = cell_at(self, layout->column);
    if (self->rows.is_too_long)
        return arena_printf(arena, "the row has more than %d bytes", LONGEST_ROW);
    if (!text_is_utf8(cell, strlen(cell)))
        return "it is not valid UTF-8; save the file as UTF-8, or name its charset with --charset";
    /* A separator that lacks its quotes may have moved another cell into the column. */
    if (filled_width(&self->rows) > layout->width && layout->kind.kind > SOUGHT_DOI)
        return arena_printf(arena,
                            "the row has more cells than the others; a cell that has a \"%c\" in "
                            "it must be in quotes",
                            layout->separator);
    return NULL;
}

bool list_file_next(list_file *list, arena *arena, list_row *row)
{
    do {
        if (!delimited_next(&list->rows))
            return false;
        list->number++;
    } while (!list->rows.is_too_long && is_passed_over(list));
    *row = (list_row){list->number, list->rows.next, copy_cells(list, arena),
                      .wanted.fault = find_fault(list, arena)};
    if (!row->wanted.fault)
        row->wanted = cell_read(arena, list->layout.kind, row->cells[list->layout.column]);
    if (list->layout.has_author)
        row->wanted.author = cell_read_author(arena, row->cells[list->layout.author_column]);
    return true;
}
