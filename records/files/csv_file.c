#include "records/files/csv_file.h"

#include "base/error.h"
#include "base/for_each.h"
#include "base/io/delimited.h"
#include "base/io/text_file.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/files/csv_cells.h"
#include "records/files/csv_columns.h"

#include <string.h>

#define SEPARATORS ",;\t|"

/* docs/files.md states the first three. */
enum {
    LAST_HEADER_LINE = 50,
    MAX_COLUMNS = 1000,
    LONGEST_QUOTED = 1 << 20,
    HEADER_BYTES = 256 * 1024,
    MOST_NAMED = 10,
};

typedef struct {
    char separator;
    size_t line;
    size_t score; /* How many of its columns are known. It is 0 if there is no header. */
} header_place;

typedef struct {
    const char *name;
    reference_part part;
} csv_column;

typedef struct {
    delimited_reader *rows;
    marc_draft *draft;
    arena *arena;
    csv_column *columns;
    size_t count;
    size_t named_count;  /* How many there are up to the last that has a name. */
    size_t id_column;    /* The one that --id names, or G_MAXSIZE. */
    size_t first_width;  /* How many cells the first record has. */
    bool has_short_rows; /* Some programs leave out the empty cells at the end of a row. */
} csv_parser;

/* Folding would drop the NULs of UTF-16 that has no byte-order mark, and find a name there. */
static reference_part part_of_cell(const delimited_reader *rows, size_t column)
{
    const char *name = delimited_cell(rows, column);
    return *name && text_is_utf8(name, strlen(name)) && !strchr(name, DELIMITED_NUL)
               ? csv_column_part(name)
               : REF_UNKNOWN;
}

static size_t count_filled(const delimited_reader *rows)
{
    size_t count = 0;
    for (size_t i = 0; i < rows->starts->len; i++)
        count += *delimited_cell(rows, i) != '\0';
    return count;
}

/* A header names a title column. Alone on its line, that word is one only at the very top. */
static size_t score_header(const delimited_reader *rows)
{
    size_t known = 0;
    bool has_title = false;
    for (size_t i = 0; i < MIN(rows->starts->len, MAX_COLUMNS); i++) {
        reference_part part = part_of_cell(rows, i);
        known += part != REF_UNKNOWN;
        has_title |= part == REF_TITLE;
    }
    size_t filled = count_filled(rows);
    return has_title && (filled > 1 || rows->line == 1) ? known : 0;
}

static input_file *start_of(const input_file *text)
{
    return input_file_part(text, 0, MIN(input_file_size(text), HEADER_BYTES));
}

/* Finds the row and the separator that give the most known columns. Excel's "sep=;" is then just a
 * line above the header. */
static header_place find_header(input_file *text)
{
    g_autoptr(input_file) start = start_of(text);
    header_place best = {0};
    for (const char *separator = SEPARATORS; *separator; separator++) {
        g_auto(delimited_reader) rows = delimited_new(start, *separator);
        while (delimited_next(&rows) && rows.line <= LAST_HEADER_LINE) {
            size_t score = score_header(&rows);
            if (score > best.score)
                best = (header_place){*separator, rows.line, score};
            if (score > 1)
                break;
        }
    }
    return best;
}

bool csv_file_recognise(input_file *text)
{
    return find_header(text).score > 0;
}

/* Prose has commas too, but not the same number in each line. */
bool csv_file_explain(input_file *text, GError **error)
{
    g_autoptr(input_file) start = start_of(text);
    for (const char *separator = SEPARATORS; *separator; separator++) {
        g_auto(delimited_reader) rows = delimited_new(start, *separator);
        size_t alike = 0;
        for (size_t width = 0; delimited_next(&rows) && rows.line <= LAST_HEADER_LINE && alike < 2;
             width = rows.starts->len)
            alike = width > 1 && width == rows.starts->len ? alike + 1 : 0;
        if (alike == 2 || (alike == 1 && rows.line == 2))
            return !error_fail(error,
                               "it seems to be CSV, but none of its first %d lines names a title "
                               "column; add a header such as Title,Author,Year",
                               LAST_HEADER_LINE);
    }
    return false;
}

static bool is_same_name(const char *a, const char *b)
{
    g_autofree char *first = fold(a);
    g_autofree char *second = fold(b);
    return *first && g_str_equal(first, second);
}

/* Makes the column that --id names the only id. A MARC field is meant for other files. */
static bool choose_id_column(csv_parser *self, const char *name, GError **error)
{
    size_t chosen = 0;
    while (chosen < self->count && !is_same_name(self->columns[chosen].name, name))
        chosen++;
    if (chosen == self->count)
        return self->draft->sink->id_field_is_optional || strspn(name, DIGITS) == MARC_TAG_LENGTH ||
               text_is_one_of(name, "SYS") ||
               error_fail(error, "it has no column \"%s\", which --id names", name);
    self->id_column = chosen;
    if (self->draft->sink->has_id_column)
        *self->draft->sink->has_id_column = true;
    for (size_t i = 0; i < self->count; i++)
        if (self->columns[i].part == REF_ID)
            self->columns[i].part = i == chosen ? REF_ID : REF_IDENTIFIER;
    if (self->columns[chosen].part == REF_UNKNOWN)
        self->columns[chosen].part = REF_ID;
    return true;
}

static void note_unknown_columns(const csv_parser *self)
{
    g_autoptr(GString) names = g_string_new(NULL);
    size_t count = 0;
    FOR_EACH_IN (const csv_column, each, self->columns, self->named_count)
        if (each->part == REF_UNKNOWN && count++ < MOST_NAMED)
            g_string_append_printf(names, "%s\"%s\"", count > 1 ? ", " : "", each->name);
    if (count > MOST_NAMED)
        g_string_append_printf(names, " and %zu more", count - MOST_NAMED);
    if (count > 0)
        record_sink_note(self->draft->sink, &(file_position){.line = self->rows->line},
                         "columns that are not known are kept as local notes (590): %s",
                         names->str);
}

/* Beside "Article Title", "Book Title" is the title of the host. Beside "Journal", "Number" is that
 * of the issue. */
static void read_names_in_context(csv_parser *self)
{
    bool has_other_title = false;
    bool has_host = false;
    csv_column *end = self->columns + self->count;
    for (const csv_column *each = self->columns; each < end; each++) {
        has_other_title |= each->part == REF_TITLE && !text_after(each->name, "book");
        has_host |= each->part == REF_HOST;
    }
    for (csv_column *each = self->columns; each < end; each++) {
        if (has_other_title && each->part == REF_TITLE && text_after(each->name, "book"))
            each->part = REF_HOST;
        if (has_host && text_is_one_of(each->name, "number číslo"))
            each->part = REF_ISSUE;
    }
}

static bool read_header(csv_parser *self, GError **error)
{
    const delimited_reader *rows = self->rows;
    self->count = MIN(rows->starts->len, MAX_COLUMNS);
    for (size_t i = self->count; i < rows->starts->len; i++)
        if (*delimited_cell(rows, i))
            return error_fail(error, "it is past the limit of %d columns", MAX_COLUMNS);
    self->columns = arena_array(self->arena, csv_column, self->count);
    for (size_t i = 0; i < self->count; i++) {
        const char *name = text_tidy(self->arena, delimited_cell(rows, i), NULL);
        self->named_count = *name ? i + 1 : self->named_count;
        self->columns[i].name = *name ? name : arena_printf(self->arena, "Column %zu", i + 1);
        self->columns[i].part = part_of_cell(rows, i);
    }
    read_names_in_context(self);
    const char *id_field = self->draft->sink->id_field;
    if (id_field && !choose_id_column(self, text_repair(self->arena, id_field, NULL), error))
        return false;
    note_unknown_columns(self);
    return true;
}

/* Lists that were joined end to end repeat their header. */
static bool is_header_again(const csv_parser *self)
{
    for (size_t i = 0; i < self->named_count; i++) {
        const char *cell = delimited_cell(self->rows, i);
        cell += g_str_has_prefix(cell, "\uFEFF") ? strlen("\uFEFF") : 0;
        if (self->columns[i].part && g_ascii_strcasecmp(cell, self->columns[i].name) != 0)
            return false;
    }
    return self->named_count > 1;
}

static bool has_only_numbers_after(const delimited_reader *rows, size_t column)
{
    for (size_t i = column + 1; i < rows->starts->len; i++)
        if (delimited_cell(rows, i)[strspn(delimited_cell(rows, i), DIGITS "., -")])
            return false;
    return true;
}

/* A book may be called "Total", so in the title column that word counts only without a date. */
static bool is_total(const csv_parser *self, size_t first)
{
    const char *cell = delimited_cell(self->rows, first);
    g_autofree char *word = g_strndup(cell, strcspn(cell, ":"));
    if (!text_is_one_of(word, "total totals sum celkem součet summe 合计 总计") ||
        !has_only_numbers_after(self->rows, first))
        return false;
    for (size_t i = 0; i < self->count && self->columns[first].part == REF_TITLE; i++)
        if (self->columns[i].part == REF_DATE && *delimited_cell(self->rows, i))
            return false;
    return true;
}

/* A remark below the table has one cell, which does not say what book it is. In a last row without
 * a line end, one cell may be all that is left of a record. */
static bool is_total_or_remark(const csv_parser *self)
{
    const delimited_reader *rows = self->rows;
    size_t first = 0;
    while (!*delimited_cell(rows, first))
        first++;
    if (self->named_count == 1 || first >= self->count)
        return false;
    reference_part part = self->columns[first].part;
    bool is_comment = rows->starts->len == 1 && *delimited_cell(rows, 0) == '#';
    return is_total(self, first) ||
           (count_filled(rows) == 1 && rows->has_line_end &&
            (is_comment || (part != REF_TITLE && part != REF_ISBN && part != REF_DOI)));
}

static void check_row(csv_parser *self)
{
    const delimited_reader *rows = self->rows;
    marc_draft *draft = self->draft;
    bool is_short = rows->starts->len < self->named_count;
    if (rows->is_too_long)
        marc_draft_fail(draft, RECORD_TOO_LONG, rows->longest_row);
    if (rows->has_open_quote)
        marc_draft_fail(draft, "a quote is not closed, or " RECORD_CUT_SHORT);
    if (is_short && !rows->has_line_end && !self->has_short_rows)
        marc_draft_fail(draft, "it has fewer cells than the other rows, so " RECORD_CUT_SHORT);
    self->has_short_rows |= is_short;
    /* Some programs end every row with a separator, but not the header. */
    self->first_width = self->first_width ? self->first_width : rows->starts->len;
    bool is_wider = rows->starts->len > self->first_width;
    for (size_t i = 0; i < rows->starts->len && !draft->fault; i++) {
        const char *cell = delimited_cell(rows, i);
        if (i >= self->count && (*cell || is_wider))
            marc_draft_fail(draft,
                            "it has more cells than the header; a cell that has a \"%c\" in "
                            "it must be in quotes",
                            rows->separator);
        if (!text_is_utf8(cell, strlen(cell)))
            marc_draft_fail(draft, "it is not valid UTF-8; " TEXT_CHARSET_ADVICE);
    }
}

#define AS_TEXT "in the spreadsheet, format the column as text and fill it in again"

static void read_cell(const csv_parser *self, reference *ref, size_t column, reference_part part)
{
    const char *name = self->columns[column].name;
    const char *cell = delimited_cell(self->rows, column);
    if (!*cell || csv_cell_read(ref, part, name, cell))
        return;
    if (part == REF_ID)
        marc_draft_fail(self->draft, "a spreadsheet has damaged its id, \"%.50s\"; " AS_TEXT, cell);
    else
        record_sink_note(self->draft->sink, &self->draft->position,
                         "a spreadsheet has damaged its %s, \"%.50s\", which is kept only as a "
                         "note; " AS_TEXT,
                         name, cell);
}

static void read_row(csv_parser *self)
{
    marc_draft_begin(self->draft, self->rows->offset, self->rows->line);
    check_row(self);
    if (self->draft->fault)
        return;
    g_autoptr(arena) scratch = arena_new();
    reference ref = {.arena = scratch};
    if (self->id_column < self->count && self->columns[self->id_column].part != REF_ID)
        read_cell(self, &ref, self->id_column, REF_ID);
    for (size_t i = 0; i < MIN(self->count, self->rows->starts->len); i++)
        read_cell(self, &ref, i, self->columns[i].part);
    reference_to_marc(&ref, self->draft);
}

bool csv_file_read(input_file *text, const record_sink *sink, GError **error)
{
    header_place header = find_header(text);
    g_auto(delimited_reader) rows = delimited_new(text, header.separator);
    rows.longest_row = HEADER_BYTES;
    while (rows.line < header.line && delimited_next(&rows))
        continue;
    g_auto(marc_draft) draft = marc_draft_new(sink);
    g_autoptr(arena) names = arena_new();
    csv_parser self = {&rows, &draft, names, .id_column = G_MAXSIZE};
    if (!read_header(&self, error))
        return false;

    rows.longest_quoted = LONGEST_QUOTED;
    rows.longest_row = sink->max_record;
    rows.inner_line_end = '\n';
    while (delimited_next(&rows)) {
        if (!rows.is_too_long && (count_filled(&rows) == 0 || is_header_again(&self)))
            continue;
        if (!rows.is_too_long && is_total_or_remark(&self)) {
            record_sink_note(sink, &(file_position){.line = rows.line},
                             "this row seems to be a total or a remark, and is passed over");
            continue;
        }
        read_row(&self);
        if (!marc_draft_deliver(&draft))
            break;
    }
    return true;
}
