#include "cli/batch/layout.h"

#include "base/error.h"
#include "base/io/delimited.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/files/csv_columns.h"

/* docs/batch.md states the first three. */
enum { SAMPLE_ROWS = 200, LAST_HEADER_ROW = 50, MOST_COLUMNS = 1000, SAMPLE_BYTES = 256 * 1024 };
enum { LONGEST_NAME = 100, MOST_NAMED = 12 };

/* The names are folded, and their words are run together. csv_columns.c knows others. */
static const struct {
    sought_kind kind;
    const char *names;
} column_names[] = {
    {SOUGHT_ISBN, "ean ean13 isbnnumber isbnno"},
    {SOUGHT_LCCN, "lccn lccns lccontrolnumber"},
    {SOUGHT_OCLC, "oclc ocn oclcnumber oclcnum oclcno ocolc"},
    {SOUGHT_NBN, "nbn cnb ccnb cislocnb nationalbibliographynumber"},
    {SOUGHT_URN, "urn urns urnnbn"},
    {SOUGHT_QUERY, "query queries cql search dotaz dotazy 检索式 检索词 查询"},
};

/* A column with such a name is likely to number the user's own list. */
#define OWN_NUMBERS "id key bookid 编号"

typedef struct {
    size_t number;
    size_t width;
    size_t filled;
    const char **cells;
    cell_shape *shapes;
} sample_row;

/* The first rows that are not empty, as one separator divides them. */
typedef struct {
    arena *arena;
    const char *asked; /* The column that the user has named; or NULL. */
    char separator;
    sample_row *rows;
    size_t count;
    size_t width;
    const sample_row *header; /* or NULL */
    size_t known_names;       /* How many of the header's names are known. */
} sample;

typedef struct {
    size_t of[SHAPE_COUNT];
    size_t filled;
    size_t identifiers;
} column_content;

/* ---- Names ---- */

static const char *run_together(arena *arena, const char *name)
{
    g_autofree char *words = strlen(name) <= LONGEST_NAME ? fold(name) : NULL;
    return words ? text_without(arena, words, " ") : "";
}

static sought_kind kind_of_name(arena *arena, const char *name)
{
    static const sought_kind of_parts[REF_PARTS] = {[REF_ISBN] = SOUGHT_ISBN,
                                                    [REF_ISSN] = SOUGHT_ISSN,
                                                    [REF_DOI] = SOUGHT_DOI,
                                                    [REF_ID] = SOUGHT_ID,
                                                    [REF_TITLE] = SOUGHT_TITLE};
    const char *word = run_together(arena, name);
    for (size_t i = 0; i < G_N_ELEMENTS(column_names) && *word; i++)
        if (text_is_one_of(word, column_names[i].names))
            return column_names[i].kind;
    return *word && !text_is_one_of(word, OWN_NUMBERS) ? of_parts[csv_column_part(name)]
                                                       : SOUGHT_ANY;
}

static bool is_asked(const sample *self, const char *name)
{
    const char *word = self->asked ? run_together(self->arena, self->asked) : "";
    return word[strspn(word, DIGITS)] && g_str_equal(word, run_together(self->arena, name));
}

/* ---- The sample ---- */

static void add_row(sample *self, const delimited_reader *rows, size_t number)
{
    sample_row row = {number, .width = MIN(rows->starts->len, MOST_COLUMNS)};
    row.cells = arena_array(self->arena, const char *, row.width);
    row.shapes = arena_array(self->arena, cell_shape, row.width);
    for (size_t i = 0; i < row.width; i++) {
        row.cells[i] = text_tidy(self->arena, delimited_cell(rows, i), NULL);
        row.shapes[i] = *row.cells[i] ? cell_shape_of(row.cells[i]) : SHAPE_EMPTY;
        row.filled += row.shapes[i] != SHAPE_EMPTY;
    }
    if (row.filled == 0 || text_after(row.cells[0], "# ") || text_after(row.cells[0], "sep="))
        return;
    self->rows[self->count++] = row;
    self->width = MAX(self->width, row.width);
}

static cell_shape shape_at(const sample_row *row, size_t column)
{
    return column < row->width ? row->shapes[column] : SHAPE_EMPTY;
}

static bool has_identifier(const sample_row *row)
{
    for (size_t i = 0; i < row->width; i++)
        if (row->shapes[i] >= SHAPE_LIKELY_ISBN)
            return true;
    return false;
}

/* Words such as "Place" or "Title" may be queries too. So one of them makes a header only at the
 * top, or below an empty row. */
static size_t count_known_names(const sample *self, const sample_row *row)
{
    size_t known = 0;
    bool is_at_top = row == self->rows || row->number > row[-1].number + 1;
    bool has_clear_name = false;
    for (size_t i = 0; i < row->width; i++) {
        const char *name = row->cells[i];
        if (row->shapes[i] != SHAPE_WORDS && !g_str_equal(name, "001"))
            continue;
        sought_kind kind = kind_of_name(self->arena, name);
        bool is_wanted = is_asked(self, name);
        known += is_wanted || kind || csv_column_part(name);
        has_clear_name |= is_wanted || (kind && (kind < SOUGHT_ID || is_at_top));
    }
    return has_clear_name || known > 1 || (is_at_top && known == row->filled) ? known : 0;
}

static void find_named_header(sample *self)
{
    for (const sample_row *row = self->rows;
         row < self->rows + MIN(self->count, LAST_HEADER_ROW) && !has_identifier(row); row++) {
        size_t known = count_known_names(self, row);
        if (known > self->known_names) {
            self->header = row;
            self->known_names = known;
        }
    }
}

static sample take_sample(arena *arena, input_file *text, const char *asked, char separator)
{
    sample self = {arena, asked, separator, .rows = arena_array(arena, sample_row, SAMPLE_ROWS)};
    g_autoptr(input_file) start =
        input_file_part(text, 0, MIN(input_file_size(text), SAMPLE_BYTES));
    g_auto(delimited_reader) rows = delimited_new(start, separator);
    for (size_t number = 1; self.count < SAMPLE_ROWS && delimited_next(&rows); number++)
        add_row(&self, &rows, number);
    find_named_header(&self);
    return self;
}

static const sample_row *first_data_row(const sample *self)
{
    return self->header ? self->header + 1 : self->rows;
}

static column_content content_of(const sample *self, size_t column)
{
    column_content content = {0};
    for (const sample_row *row = first_data_row(self); row < self->rows + self->count; row++) {
        cell_shape shape = shape_at(row, column);
        content.of[shape]++;
        content.filled += shape != SHAPE_EMPTY;
        content.identifiers += shape >= SHAPE_LIKELY_ISBN;
    }
    return content;
}

/* Other numbers of ten digits have the check digit of an ISBN only now and then. */
static bool has_isbns(const column_content *content)
{
    const size_t *of = content->of;
    return of[SHAPE_ISBN] + of[SHAPE_LIKELY_ISBN] > 0 &&
           2 * of[SHAPE_ISBN] + of[SHAPE_LIKELY_ISBN] + of[SHAPE_SHORT_ISBN] > of[SHAPE_NUMBER];
}

static bool is_of_identifiers(const column_content *content)
{
    return (has_isbns(content) || content->of[SHAPE_IDENTIFIER] > content->of[SHAPE_NUMBER]) &&
           2 * content->identifiers >= content->of[SHAPE_WORDS];
}

/* ---- The separator ---- */

/* Titles and queries have commas too. So a file without a header has columns only if most rows
 * are divided, and by tabs, or beside identifiers, or the user has asked for a column. */
static size_t count_divided_rows(const sample *self)
{
    size_t divided = 0;
    for (const sample_row *row = first_data_row(self); row < self->rows + self->count; row++)
        divided += row->width > 1;
    bool has_columns = self->separator == '\t' || self->asked || self->header;
    for (size_t i = 0; i < self->width && !has_columns; i++) {
        column_content content = content_of(self, i);
        has_columns = is_of_identifiers(&content) && content.identifiers > 0;
    }
    bool is_header_divided = !self->header || self->header->width > 1;
    return has_columns && is_header_divided && (self->header || 2 * divided > self->count)
               ? divided + (self->header != NULL)
               : 0;
}

static sample choose_separator(arena *arena, input_file *text, const char *asked)
{
    sample best = take_sample(arena, text, asked, NO_SEPARATOR);
    size_t most_divided = 0;
    for (const char *separator = "\t;,|"; *separator; separator++) {
        sample next = take_sample(arena, text, asked, *separator);
        size_t divided = count_divided_rows(&next);
        if (divided > 0 && (next.known_names > best.known_names ||
                            (next.known_names == best.known_names && divided > most_divided))) {
            best = next;
            most_divided = divided;
        }
    }
    return best;
}

/* ---- The column ---- */

static const char *name_of(const sample *self, size_t column)
{
    return self->header && shape_at(self->header, column) != SHAPE_EMPTY
               ? self->header->cells[column]
               : arena_printf(self->arena, "column %zu", column + 1);
}

static sought_kind named_kind(const sample *self, size_t column)
{
    return self->known_names > 0 ? kind_of_name(self->arena, name_of(self, column)) : SOUGHT_ANY;
}

/* How good a column is to look up, where 0 is not at all. */
static int rank_of(const sample *self, size_t column, sought_kind stated)
{
    enum { NONE, FILLED, ID, TITLE, IDENTIFIERS, NAMED_IDENTIFIERS, QUERIES, STATED };
    column_content content = content_of(self, column);
    sought_kind kind = named_kind(self, column);
    if (content.filled == 0)
        return NONE;
    if (kind && (!stated || kind == stated))
        return stated                 ? STATED
               : kind == SOUGHT_QUERY ? QUERIES
               : kind == SOUGHT_TITLE ? TITLE
               : kind == SOUGHT_ID    ? ID
                                      : NAMED_IDENTIFIERS;
    bool may_show_kind = !stated || (!kind && stated <= SOUGHT_DOI);
    return may_show_kind && is_of_identifiers(&content) ? IDENTIFIERS : FILLED;
}

static bool fail_with_names(const sample *self, const char *cause, const GArray *columns,
                            GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(columns->len, MOST_NAMED); i++)
        g_string_append_printf(names, "%s\"%.100s\"", i > 0 ? ", " : "",
                               name_of(self, g_array_index(columns, size_t, i)));
    return error_fail(error, "%s: %s%s; choose one with --column, by its name or number", cause,
                      names->str, columns->len > MOST_NAMED ? " and more" : "");
}

static bool find_asked_column(const sample *self, size_t *column, GError **error)
{
    size_t number = 0;
    if (text_to_count(self->asked, &number) && number >= 1 && number <= self->width) {
        *column = number - 1;
        return true;
    }
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(size_t));
    g_autoptr(GArray) named = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < self->width; i++)
        g_array_append_val(is_asked(self, name_of(self, i)) ? named : all, i);
    if (named->len > 1)
        return fail_with_names(self, "several columns have that name", named, error);
    if (named->len == 0)
        return fail_with_names(
            self, arena_printf(self->arena, "it has no column \"%s\", but only", self->asked), all,
            error);
    *column = g_array_index(named, size_t, 0);
    return true;
}

static bool choose_column(const sample *self, sought_kind stated, size_t *column, GError **error)
{
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(size_t));
    int best_rank = 1;
    for (size_t i = 0; i < self->width; i++) {
        int rank = rank_of(self, i, stated);
        if (rank > best_rank)
            g_array_set_size(best, 0);
        if (rank >= best_rank)
            g_array_append_val(best, i);
        best_rank = MAX(best_rank, rank);
    }
    if (best->len == 0)
        return error_fail_as(error, ERROR_EMPTY, "it has no rows to look up");
    *column = g_array_index(best, size_t, 0);
    return best->len == 1 ||
           fail_with_names(self, "any of these columns could be meant", best, error);
}

/* A header whose names are not known is the last row of words above a column's first number. */
static void find_unnamed_header(sample *self, size_t column)
{
    const sample_row *header = NULL;
    for (const sample_row *row = self->rows; row < self->rows + MIN(self->count, LAST_HEADER_ROW);
         row++) {
        cell_shape shape = shape_at(row, column);
        if (shape > SHAPE_WORDS) {
            self->header = header;
            return;
        }
        bool is_below_header = header && self->width > 1 && header->filled == self->width;
        if (shape == SHAPE_WORDS && !is_below_header && !g_ascii_isdigit(*row->cells[column]))
            header = row;
    }
}

static bool choose_kind(const sample *self, sought_kind stated, list_layout *layout, GError **error)
{
    const char *name = name_of(self, layout->column);
    sought_kind named = named_kind(self, layout->column);
    column_content content = content_of(self, layout->column);
    size_t numbers = content.filled - content.of[SHAPE_WORDS] - content.of[SHAPE_CQL];
    if (stated || named)
        layout->kind = (cell_rule){stated ? stated : named,
                                   stated || named != SOUGHT_ISBN || !strcasestr(name, "issn")};
    else if (is_of_identifiers(&content))
        layout->kind = (cell_rule){.kind = has_isbns(&content) ? SOUGHT_ISBN : SOUGHT_ANY};
    else if (2 * numbers < content.filled &&
             !text_is_one_of(run_together(self->arena, name), OWN_NUMBERS))
        layout->kind = (cell_rule){.kind = SOUGHT_QUERY};
    else
        return error_fail(error,
                          "nothing shows which kind of number \"%s\" has; name it with --kind, "
                          "which is " SOUGHT_KIND_NAMES,
                          name);
    return true;
}

static void find_author_column(list_layout *layout)
{
    for (size_t i = 0; i < layout->width && !layout->has_author; i++) {
        layout->has_author = i != layout->column && csv_column_part(layout->names[i]) == REF_AUTHOR;
        layout->author_column = i;
    }
}

bool layout_find(arena *arena, input_file *text, const char *column, sought_kind kind,
                 list_layout *layout, GError **error)
{
    sample self = choose_separator(arena, text, column);
    if (!(column && self.count > 0 ? find_asked_column(&self, &layout->column, error)
                                   : choose_column(&self, kind, &layout->column, error)) ||
        !choose_kind(&self, kind, layout, error))
        return false;
    if (!self.header && layout->kind.kind < SOUGHT_ID)
        find_unnamed_header(&self, layout->column);
    layout->separator = self.separator;
    layout->header_row = self.header ? self.header->number : 0;
    layout->width = MAX(self.header ? self.header->width : self.width, layout->column + 1);
    layout->names = arena_array(arena, const char *, layout->width);
    for (size_t i = 0; i < layout->width; i++)
        layout->names[i] = name_of(&self, i);
    if (layout->kind.kind == SOUGHT_TITLE)
        find_author_column(layout);
    return true;
}
