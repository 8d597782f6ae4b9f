#include "gateway/resolver/kbart.h"

#include "base/error.h"
#include "base/io/input_file.h"
#include "base/io/log.h"
#include "base/text/date_parser.h"
#include "base/text/decode.h"
#include "base/text/text.h"
#include "base/timestamp.h"
#include "gateway/resolver/delimited.h"

#include <string.h>

enum { MOST_NAMED = 10, HEADER_WITHIN = 50 };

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
    COLUMNS
};

static const char *const column_names[COLUMNS] = {
    "publication_title",      "print_identifier",
    "online_identifier",      "date_first_issue_online",
    "num_first_vol_online",   "num_first_issue_online",
    "date_last_issue_online", "num_last_vol_online",
    "num_last_issue_online",  "title_url",
    "first_author",           "title_id",
    "embargo_info",           "coverage_depth",

    "publication_type",       "access_type"};

typedef struct {
    const holdings_settings *settings;
    delimited *rows;
    size_t columns[COLUMNS]; /* G_MAXSIZE for one that is absent */
    arena *arena;            /* the row's */
    size_t complaints;
    const char *wrong_charset; /* that some of the file is not valid in; or NULL */
    size_t first_damaged;
} reader;

/* Case, spaces and signs do not count. */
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

/* Takes the row's columns if it is a header. */
static bool read_header(reader *self)
{
    size_t columns[COLUMNS];
    size_t known = 0;
    for (size_t i = 0; i < COLUMNS; i++) {
        for (columns[i] = 0; columns[i] < self->rows->starts->len &&
                             !is_named(delimited_cell(self->rows, columns[i]), column_names[i]);)
            columns[i]++;
        known += columns[i] < self->rows->starts->len;
        columns[i] = columns[i] < self->rows->starts->len ? columns[i] : G_MAXSIZE;
    }
    if (known >= 2)
        memcpy(self->columns, columns, sizeof columns);
    return known >= 2;
}

static const char *cell(reader *self, size_t column)
{
    const char *text = delimited_cell(self->rows, self->columns[column]);
    if (g_str_is_ascii(text) && !strpbrk(text, "\x01\x02"))
        return text_is_one_of(text, "null n/a -") ? "" : text;
    if (!self->first_damaged && self->wrong_charset && strstr(text, TEXT_REPLACEMENT))
        self->first_damaged = self->rows->line;
    return text_repair(self->arena, text, NULL);
}

static bool complain(reader *self, size_t column, const char *fault, const char *cost)
{
    if (self->complaints++ < MOST_NAMED)
        log_line("%s:%zu: %s: \"%.80s\" %s; %s", self->settings->path, self->rows->line,
                 column_names[column], cell(self, column), fault, cost);
    return false;
}

static bool refuse(reader *self, size_t column, const char *fault)
{
    return complain(self, column, fault, "the row is left out");
}

/* 0 if there is none. A spreadsheet makes 01-Feb of 1-2. */
static gint32 read_numbering(reader *self, size_t column, bool is_last)
{
    const char *text = cell(self, column);
    const char *sign = strpbrk(text, "-+");
    bool is_mangled = sign && (*sign == '+' || (g_ascii_isalpha(sign[1]) && strlen(sign) == 4));
    return is_mangled ? 0 : coverage_number(text, is_last);
}

static bool is_unread(reader *self, size_t column, gint32 number)
{
    return number == 0 && cell(self, column)[strspn(cell(self, column), "0")];
}

/* `column` is that of its date, which its volume and issue follow. */
static bool read_end(reader *self, size_t column, coverage_end *end)
{
    bool is_last = column == LAST_DATE;
    const char *text = cell(self, column);
    date_span span = {0};
    bool is_open = !*text || (is_last && text_is_one_of(text, "present current ongoing now"));
    const char *fault = is_open ? NULL : date_parse_typed(text, self->settings->dates, &span);
    if (fault)
        return refuse(self, column, fault);
    /* Some write the latest volume so far as "12(present)". */
    if (is_last && strstr(cell(self, column + 1), "present"))
        return true;
    *end =
        (coverage_end){is_last ? span.last : span.first, read_numbering(self, column + 1, is_last),
                       read_numbering(self, column + 2, is_last)};
    /* Publishers write a month as its first day, and a year as its first month. */
    if (is_last && end->day % 100 == 1)
        end->day += end->day % DATE_YEAR == 101 && end->issue != 1 ? 1130 : 30;
    if (is_open && is_unread(self, column + 1, end->volume))
        return refuse(self, column + 1, "is not a number, and there is no date to go by");
    for (size_t i = 1; i <= 2; i++)
        if (is_unread(self, column + i, i == 1 ? end->volume : end->issue))
            complain(self, column + i, "is not a number", "the row is kept without it");
    return true;
}

static bool has_any(const char *text, const char *const *pieces)
{
    while (*pieces && !strcasestr(text, *pieces))
        pieces++;
    return *pieces;
}

static bool offers_text(reader *self)
{
    static const char *const texts[] = {"full", "select", "voll", "pln", "ebook", "全文", NULL};
    static const char *const others[] = {"abstra", "index", "print", "toc", "摘要", "索引", NULL};
    const char *depth = cell(self, DEPTH);
    return !*depth || has_any(depth, texts) ||
           (!has_any(depth, others) &&
            refuse(self, DEPTH, "is not fulltext, selected articles or abstracts"));
}

/* For a book, some give the day on which its embargo ends. */
static bool read_embargo(reader *self, kbart_row *row)
{
    const char *text = cell(self, EMBARGO);
    if (row->is_book && date_parse(text, &(date_span){0}))
        return strcmp(text, timestamp_write(self->arena, timestamp_now(), false)) <= 0 ||
               refuse(self, EMBARGO, "has not come yet");
    return coverage_read_embargo(&row->coverage, text) ||
           refuse(self, EMBARGO, "is not an embargo such as P1Y or R10Y;P30D");
}

/* Its digits and any X. A spreadsheet drops the zeros at the start of a number. */
static const char *read_number(reader *self, size_t column)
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
        complain(self, column,
                 strchr(text, '+') ? "is what a spreadsheet has made of an ISBN"
                                   : "is neither an ISSN nor an ISBN",
                 "the row is kept without it");
    return "";
}

static bool read_row(reader *self, kbart_row *row)
{
    const char *depth = cell(self, DEPTH);
    if (!offers_text(self))
        return false;
    *row = (kbart_row){.title = cell(self, TITLE),
                       .url = cell(self, URL),
                       .title_id = cell(self, TITLE_ID),
                       .author = cell(self, AUTHOR),

                       .is_free = text_is_one_of(cell(self, ACCESS), "f free"),
                       .is_selection = strcasestr(depth, "select") && !strcasestr(depth, "full")};

    if (!read_end(self, FIRST_DATE, &row->coverage.first) ||
        !read_end(self, LAST_DATE, &row->coverage.last))
        return false;
    if (row->coverage.last.day && row->coverage.last.day < row->coverage.first.day)
        return refuse(self, LAST_DATE, "is before the first date");
    if (*row->url && !text_is_web_address(row->url)) {
        complain(self, URL, "is not an http or https address", "the row is kept without it");
        row->url = "";
    }
    for (size_t i = 0; i < 2; i++)
        row->numbers[i] = read_number(self, PRINT_NUMBER + i);
    row->is_book = text_is_one_of(cell(self, TYPE), "monograph book") ||
                   strlen(row->numbers[0]) > 8 || strlen(row->numbers[1]) > 8;
    return read_embargo(self, row) && (*row->title || *row->numbers[0] || *row->numbers[1]);
}

static void read_rows(reader *self, kbart_fn *take, void *context)
{
    while (delimited_next(self->rows)) {
        if (strcasestr(delimited_cell(self->rows, 0), "_") ||
            is_named(delimited_cell(self->rows, self->columns[TITLE]), column_names[TITLE]))
            if (read_header(self))
                continue;
        G_GNUC_UNUSED g_autoptr(arena) scratch = self->arena = arena_new();
        kbart_row row;
        if (read_row(self, &row))
            take(context, &row);
    }
    const char *path = self->settings->path;
    if (self->complaints > MOST_NAMED)
        log_line("%s: and %zu more cells like those", path, self->complaints - MOST_NAMED);
    if (self->first_damaged)
        log_line("%s:%zu: the file is not %s, so some titles are damaged; save it as UTF-8, or "
                 "name its charset:",
                 path, self->first_damaged, self->wrong_charset);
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

/* Returns whether there is a header. */
static bool read_table(const holdings_settings *settings, GBytes *text, const char *wrong_charset,
                       kbart_fn *take, void *context)
{
    for (const char *separator = "\t,;|"; *separator && g_bytes_get_size(text) > 0; separator++) {
        g_auto(delimited) rows =
            delimited_new(g_bytes_get_data(text, NULL), g_bytes_get_size(text), *separator);
        reader self = {.settings = settings, .rows = &rows, .wrong_charset = wrong_charset};
        while (delimited_next(&rows) && rows.line <= HEADER_WITHIN) {
            if (read_header(&self)) {
                read_rows(&self, take, context);
                return true;
            }
        }
    }
    return false;
}

static bool read_file(const holdings_settings *settings, kbart_fn *take, void *context,
                      GError **error)
{
    g_autoptr(input_file) file = input_file_open(settings->path, error);
    const char *wrong_charset = NULL;
    g_autoptr(GBytes) text = file ? read_text(settings, file, &wrong_charset, error) : NULL;
    if (!text)
        return false;
    bool has_header = read_table(settings, text, wrong_charset, take, context);
    if (!input_file_check(file, error)) {
        g_prefix_error(error, "%s: ", settings->path);
        return false;
    }
    return has_header ||
           error_fail(error,
                      "%s:1: there is no KBART header, with columns such as publication_title and "
                      "print_identifier",
                      settings->path);
}

bool kbart_read(const holdings_settings *settings, kbart_fn *take, void *context, GError **error)
{
    if (read_file(settings, take, context, error))
        return true;
    g_prefix_error(error, "%s: holdings: ", settings->place);
    return false;
}
