#include "gateway/resolver/kbart.h"

#include "base/error.h"
#include "base/io/delimited.h"
#include "base/io/input_file.h"
#include "base/io/log.h"
#include "base/text/date_parser.h"
#include "base/text/decode.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "gateway/resolver/spreadsheet_date.h"
#include "records/files/file_type.h"

#include <string.h>

enum { MOST_LOGGED = 10, LAST_HEADER_LINE = 50 };

enum {
    TITLE,
    PRINT_NUMBER,
    ONLINE_NUMBER,
    FIRST_DATE,
    FIRST_VOLUME,
    FIRST_ISSUE,
    LAST_DATE,
    LAST_VOLUME,
    LAST_ISSUE,
    URL,
    AUTHOR,
    TITLE_ID,
    EMBARGO,
    DEPTH,
    TYPE,
    ACCESS,
    EDITOR,
    PRINT_DATE,
    ONLINE_DATE,
    COLUMNS
};

static const char *const column_names[COLUMNS] = {"publication_title",
                                                  "print_identifier",
                                                  "online_identifier",
                                                  "date_first_issue_online",
                                                  "num_first_vol_online",
                                                  "num_first_issue_online",
                                                  "date_last_issue_online",
                                                  "num_last_vol_online",
                                                  "num_last_issue_online",
                                                  "title_url",
                                                  "first_author",
                                                  "title_id",
                                                  "embargo_info",
                                                  "coverage_depth",
                                                  "publication_type",
                                                  "access_type",
                                                  "first_editor",
                                                  "date_monograph_published_print",
                                                  "date_monograph_published_online"};

typedef struct {
    const holdings_settings *settings;
    delimited_reader *rows;
    size_t columns[COLUMNS]; /* where each is in a row; G_MAXSIZE if it is absent */
    arena *arena;            /* for the current row */
    kbart_row_fn *take;
    void *context;
    kbart_counts *counts;
    int this_year;
    size_t bad_cell_count;
    const char *wrong_charset; /* The charset in which some bytes were not valid; or NULL. */
    size_t first_damaged_line;
    bool has_day_counts;
    size_t first_bare_year_line; /* 1828 is also the count of days for 1905-01-01. */
} kbart_parser;

/* Only the letters count, so "Publication Title" is named publication_title. */
static bool is_named(const char *cell, const char *name)
{
    for (;; cell++, name++) {
        while (*cell && !g_ascii_isalpha(*cell))
            cell++;
        name += *name == '_';
        if (g_ascii_tolower(*cell) != *name || !*name)
            return !*cell && !*name;
    }
}

static size_t find_column(const delimited_reader *rows, const char *name)
{
    for (size_t i = 0; i < rows->starts->len; i++)
        if (is_named(delimited_cell(rows, i), name))
            return i;
    return G_MAXSIZE;
}

/* If the current row is a header, takes the order of the columns from it, and returns true. */
static bool read_header(kbart_parser *self)
{
    size_t columns[COLUMNS];
    size_t known = 0;
    for (size_t i = 0; i < COLUMNS; i++) {
        columns[i] = find_column(self->rows, column_names[i]);
        known += columns[i] != G_MAXSIZE;
    }
    if (known >= 2)
        memcpy(self->columns, columns, sizeof columns);
    return known >= 2;
}

/* Returns a cell of the current row, or "" if it is empty or says that it is. */
static const char *cell(kbart_parser *self, size_t column)
{
    const char *text = delimited_cell(self->rows, self->columns[column]);
    if (g_str_is_ascii(text) && !strpbrk(text, MASKS) && !strchr(text, DELIMITED_NUL))
        return text_is_one_of(text, "null n/a -") ? "" : text;
    if (!self->first_damaged_line && self->wrong_charset && strstr(text, TEXT_REPLACEMENT))
        self->first_damaged_line = self->rows->line;
    return text_repair(self->arena, text, NULL);
}

static void log_bad_cell(kbart_parser *self, size_t column, const char *fault, const char *outcome)
{
    if (self->bad_cell_count++ < MOST_LOGGED)
        log_line("%s:%zu: %s: \"%.80s\" %s; %s", self->settings->path, self->rows->line,
                 column_names[column], cell(self, column), fault, outcome);
}

/* Returns false, for the caller to pass on. */
static bool reject_row(kbart_parser *self, size_t column, const char *fault)
{
    log_bad_cell(self, column, fault, "the row is left out");
    self->counts->unreadable++;
    return false;
}

/* Returns 0 if the cell has no number. That includes "01-Feb", which is what a spreadsheet makes of
 * the double issue "1-2". */
static gint32 read_volume_or_issue(kbart_parser *self, size_t column, bool is_last)
{
    const char *text = cell(self, column);
    const char *sign = strpbrk(text, "-+");
    bool is_mangled = sign && (*sign == '+' || (g_ascii_isalpha(sign[1]) && strlen(sign) == 4));
    return is_mangled ? 0 : coverage_number(text, is_last);
}

/* Whether the cell gave no number although it holds something other than zeros. */
static bool is_not_a_number(kbart_parser *self, size_t column, gint32 number)
{
    return number == 0 && cell(self, column)[strspn(cell(self, column), "0")];
}

/* `first_year` is the earliest that the date can have. A list may reach into next year. */
static bool read_date(kbart_parser *self, size_t column, int first_year, date_span *span)
{
    const char *text = cell(self, column);
    spreadsheet_date result =
        spreadsheet_date_read(self->arena, text, first_year, self->this_year + 1, span);
    self->has_day_counts |= result == SPREADSHEET_DAY_COUNT;
    if (result == SPREADSHEET_DAY_COUNT || result == SPREADSHEET_SHORT_YEAR)
        return true;
    if (result == SPREADSHEET_TWO_CENTURIES) {
        self->counts->without_century++;
        return reject_row(self, column, "does not say its century; write YYYY-MM-DD");
    }
    if (!self->first_bare_year_line && strlen(text) == 4 && strspn(text, DIGITS) == 4)
        self->first_bare_year_line = self->rows->line;
    const char *fault = date_parse_typed(text, self->settings->dates, span);
    return !fault || reject_row(self, column, fault);
}

/* `column` is FIRST_DATE or LAST_DATE. The two after it in the enum are the volume and the issue.
 */
static bool read_coverage_end(kbart_parser *self, size_t column, coverage *coverage)
{
    bool is_last = column == LAST_DATE;
    coverage_end *end = is_last ? &coverage->last : &coverage->first;
    const char *text = cell(self, column);
    date_span span = {0};
    bool is_open = !*text || (is_last && text_is_one_of(text, "present current ongoing now"));
    if (!is_open && !read_date(self, column, coverage->first.day / DATE_YEAR, &span))
        return false;
    /* Some write the latest volume so far as "12(present)". */
    if (is_last && strstr(cell(self, column + 1), "present"))
        return true;
    *end = (coverage_end){is_last ? span.last : span.first,
                          read_volume_or_issue(self, column + 1, is_last),
                          read_volume_or_issue(self, column + 2, is_last)};
    /* Publishers write a month as its first day, and a year as its first month. So a last date of
     * 2003-10-01 becomes 2003-10-31, and 2003-01-01 becomes 2003-12-31 unless the issue is 1. */
    if (is_last && end->day % 100 == 1)
        end->day += end->day % DATE_YEAR == NEW_YEAR && end->issue != 1 ? YEARS_END - NEW_YEAR : 30;
    if (is_open && is_not_a_number(self, column + 1, end->volume))
        return reject_row(self, column + 1, "is not a number, and there is no date to go by");
    for (size_t i = 1; i <= 2; i++)
        if (is_not_a_number(self, column + i, i == 1 ? end->volume : end->issue))
            log_bad_cell(self, column + i, "is not a number", "the row is kept without it");
    return true;
}

static bool has_any(const char *text, const char *const *pieces)
{
    while (*pieces && !strcasestr(text, *pieces))
        pieces++;
    return *pieces;
}

static bool has_full_text(kbart_parser *self)
{
    /* The words' starts include the German "Volltext" and the Czech "plný text". */
    static const char *const texts[] = {"full", "select", "voll", "pln", "ebook", "全文", NULL};
    static const char *const others[] = {"abstra", "index", "print", "toc", "摘要", "索引", NULL};
    const char *depth = cell(self, DEPTH);
    return !*depth || has_any(depth, texts) ||
           (!has_any(depth, others) &&
            reject_row(self, DEPTH, "is not fulltext, selected articles or abstracts"));
}

/* For a book, some providers give the day on which its embargo ends. */
static bool read_embargo(kbart_parser *self, held_title *row)
{
    const char *text = cell(self, EMBARGO);
    if (row->is_book && date_parse(text, &(date_span){0})) {
        bool has_come = strcmp(text, timestamp_write(self->arena, timestamp_now(), false)) <= 0;
        if (!has_come)
            log_bad_cell(self, EMBARGO, "has not come yet", "the row is left out");
        return has_come;
    }
    return coverage_read_embargo(&row->coverage, text) ||
           reject_row(self, EMBARGO, "is not an embargo such as P1Y or R10Y;P30D");
}

/* Returns the digits and any X of an ISSN or ISBN, or "". It puts back the zeros that a spreadsheet
 * drops from the start, so 280836 becomes 00280836. */
static const char *read_standard_number(kbart_parser *self, size_t column)
{
    const char *text = cell(self, column);
    char *digits = arena_alloc(self->arena, strlen(text) + 1);
    size_t length = 0;
    for (const char *c = text; *c && !strchr(";,(", *c); c++)
        if (g_ascii_isdigit(*c) || (length > 0 && g_ascii_toupper(*c) == 'X'))
            digits[length++] = g_ascii_toupper(*c);
    if (length > 4 && length < 10 && length != 8 && length == strlen(text))
        return arena_printf(self->arena, "%.*s%s", (int)((length < 8 ? 8 : 10) - length), "000",
                            digits);
    if ((length == 8 || length == 10 || length == 13) && !strchr(text, '+'))
        return digits;
    if (*text)
        log_bad_cell(self, column,
                     strchr(text, '+') ? "is what a spreadsheet has made of an ISBN"
                                       : "is neither an ISSN nor an ISBN",
                     "the row is kept without it");
    return "";
}

/* Returns 0 if the cell has no year. The order of a day and a month does not matter here. */
static int read_book_year(kbart_parser *self, size_t column)
{
    const char *text = cell(self, column);
    date_span span = {0};
    spreadsheet_date result =
        spreadsheet_date_read(self->arena, text, 0, self->this_year + 1, &span);
    bool is_read = result == SPREADSHEET_DAY_COUNT || result == SPREADSHEET_SHORT_YEAR ||
                   date_find(text, &span);
    return is_read ? span.first / DATE_YEAR : 0;
}

static bool read_coverage(kbart_parser *self, coverage *coverage)
{
    return read_coverage_end(self, FIRST_DATE, coverage) &&
           read_coverage_end(self, LAST_DATE, coverage) &&
           (!coverage->last.day || coverage->last.day >= coverage->first.day ||
            reject_row(self, LAST_DATE, "is before the first date"));
}

static const char *read_url(kbart_parser *self)
{
    const char *url = cell(self, URL);
    if (!*url || text_is_web_address(url))
        return url;
    log_bad_cell(self, URL, "is not an http or https address", "the row is kept without it");
    return "";
}

static bool read_row(kbart_parser *self, kbart_row *row)
{
    const char *depth = cell(self, DEPTH);
    if (!has_full_text(self))
        return false;
    held_title *held = &row->held;
    *held = (held_title){.file = self->settings,
                         .title = cell(self, TITLE),
                         .title_id = cell(self, TITLE_ID),
                         .author = cell(self, AUTHOR),
                         .editor = cell(self, EDITOR),
                         .is_free = text_is_one_of(cell(self, ACCESS), "f free"),
                         .is_selection = strcasestr(depth, "select") && !strcasestr(depth, "full")};
    if (!read_coverage(self, &held->coverage))
        return false;
    held->url = read_url(self);
    for (size_t i = 0; i < 2; i++)
        row->numbers[i] = read_standard_number(self, PRINT_NUMBER + i);
    held->is_book = text_is_one_of(cell(self, TYPE), "monograph book") ||
                    strlen(row->numbers[0]) > 8 || strlen(row->numbers[1]) > 8;
    if (held->is_book) {
        held->print_year = (gint16)read_book_year(self, PRINT_DATE);
        held->online_year = (gint16)read_book_year(self, ONLINE_DATE);
    }
    return read_embargo(self, held) && (*held->title || *row->numbers[0] || *row->numbers[1]);
}

/* Lists that were joined end to end repeat their headers. This is a quick test for one. */
static bool may_be_header(const kbart_parser *self)
{
    return strchr(delimited_cell(self->rows, 0), '_') ||
           is_named(delimited_cell(self->rows, self->columns[TITLE]), column_names[TITLE]);
}

static void read_rows(kbart_parser *self)
{
    while (delimited_next(self->rows)) {
        if (may_be_header(self) && read_header(self))
            continue;
        G_GNUC_UNUSED g_autoptr(arena) scratch = self->arena = arena_new();
        kbart_row row;
        if (!read_row(self, &row))
            continue;
        self->counts->kept++;
        self->take(self->context, &row);
    }
    const char *path = self->settings->path;
    if (self->bad_cell_count > MOST_LOGGED)
        log_line("%s: and %zu more cells like those", path, self->bad_cell_count - MOST_LOGGED);
    if (self->has_day_counts && self->first_bare_year_line)
        log_line(
            "%s:%zu: this and other dates of four digits are taken for years, but the file also "
            "has a spreadsheet's counts of days, in which 1828 is 1905-01-01; write YYYY-MM-DD",
            path, self->first_bare_year_line);
    if (self->first_damaged_line)
        log_line("%s:%zu: the file is not %s, so some titles are damaged; save it as UTF-8, or "
                 "name its charset:",
                 path, self->first_damaged_line, self->wrong_charset);
}

/* Returns the file as UTF-8, which may point into `file`. Bytes that are not valid in the `charset`
 * setting show that it is wrong, and fail. Where the setting does not apply, they are replaced, and
 * `*wrong_charset` is set. */
static GBytes *read_text(const holdings_settings *settings, input_file *file,
                         const char **wrong_charset, GError **error)
{
    size_t length;
    const char *bytes = input_file_view(file, 0, input_file_size(file), &length);
    const char *marked = byte_order_mark_find(bytes, length).charset;
    unsigned repairs = 0;
    g_autoptr(GBytes) text = text_decode_file(bytes, length, settings->charset, &repairs);
    if (!text || (repairs && settings->charset && !marked)) {
        error_set(error, "%s cannot be read as %s; correct its charset, or save it as UTF-8",
                  settings->path, settings->charset);
        return NULL;
    }
    if (repairs)
        *wrong_charset = marked ? marked : "UTF-8";
    return g_steal_pointer(&text);
}

/* Tries each separator until one gives a header. Returns false if none does. */
static bool read_table(const kbart_parser *fresh, input_file *text)
{
    for (const char *separator = "\t,;|"; *separator; separator++) {
        g_auto(delimited_reader) rows = delimited_new(text, *separator);
        kbart_parser self = *fresh;
        self.rows = &rows;
        while (delimited_next(&rows) && rows.line <= LAST_HEADER_LINE) {
            if (read_header(&self)) {
                read_rows(&self);
                return true;
            }
        }
    }
    return false;
}

static bool refuse_type(const char *path, const file_type *type, GError **error)
{
    return error_fail(error, "%s seems to be %s; %s", path, type->name,
                      type->packing ? "unpack it"
                                    : "save the list as CSV in UTF-8, or as text with tabs");
}

static bool read_file(kbart_parser *self, GError **error)
{
    const char *path = self->settings->path;
    g_autoptr(input_file) file = input_file_open(path, error);
    const file_type *type = file ? file_type_of_bytes(file) : NULL;
    if (type)
        return refuse_type(path, type, error);
    g_autoptr(GBytes) bytes =
        file ? read_text(self->settings, file, &self->wrong_charset, error) : NULL;
    if (!bytes)
        return false;
    g_autoptr(input_file) text =
        input_file_of_bytes(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    bool has_header = read_table(self, text);
    if (!input_file_check(file, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    if (has_header)
        return true;
    type = file_type_of_text(text);
    return type ? refuse_type(path, type, error)
                : error_fail(error,
                             "%s:1: there is no KBART header, with columns such as "
                             "publication_title and print_identifier",
                             path);
}

bool kbart_for_each_row(const holdings_settings *settings, kbart_row_fn *take, void *context,
                        kbart_counts *counts, GError **error)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    kbart_parser self = {.settings = settings,
                         .take = take,
                         .context = context,
                         .counts = counts,
                         .this_year = g_date_time_get_year(now)};
    if (read_file(&self, error))
        return true;
    g_prefix_error(error, "%s: holdings: ", settings->where);
    return false;
}
