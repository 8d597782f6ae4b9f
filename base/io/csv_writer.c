#include "base/io/csv_writer.h"

#include "base/text/text.h"

#include <string.h>

/* A spreadsheet drops leading zeros, and shows a number of twelve digits with an exponent. */
#define LOSES_DIGITS "^(?:0\\d+|\\d{12,})$"

/* These are such as 9/11, 1:2, 12E3, 1.50 and the ISSN 0012-1975, which is taken for a month. */
#define IS_CONVERTED                                                                               \
    "^(?:\\d\\d?[-/.:,]\\d{1,4}(?:[-/.:]\\d{1,4})?|[\\d.]+E[-+]?\\d+|\\d+[.,]\\d+"                 \
    "|00(?:0\\d|1[0-2])-\\d{4}|\\d{4}-00(?:0\\d|1[0-2]))$"

static bool looks_like(const char *pattern, const char *text)
{
    return g_ascii_isdigit(*text) && !text[strspn(text, DIGITS "-+/.:,Ee")] &&
           text_matches(pattern, text);
}

/* Excel also takes the full-width signs of Chinese and Japanese keyboards. */
static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && g_utf8_strchr("=+-@＝＋－＠", -1, g_utf8_get_char(text));
}

/* A spreadsheet that expects the other separator divides the row inside a cell, in spite of its
 * quotes. So "a;=b" is written as "a;'=b". */
static void write_text(const csv_writer *csv, const char *text)
{
    for (const char *c = text; *c; c++) {
        putc(*c, csv->file);
        if (*c == '"')
            putc('"', csv->file);
        if (strchr(",;", *c) && starts_formula(c + 1))
            putc('\'', csv->file);
    }
}

static void add_cell(csv_writer *csv, const char *text, bool keeps_numbers)
{
    if (!csv->has_begun)
        fputs("\uFEFF", csv->file);
    if (csv->is_in_row)
        putc(csv->separator, csv->file);
    csv->has_begun = csv->is_in_row = true;

    g_autofree char *line = text_one_line(text ? text : "");
    bool is_guarded = starts_formula(line) || looks_like(LOSES_DIGITS, line) ||
                      (!keeps_numbers && looks_like(IS_CONVERTED, line));
    const char *quote = strpbrk(line, ",;\"") ? "\"" : "";
    fprintf(csv->file, "%s%s", quote, is_guarded ? "'" : "");
    write_text(csv, line);
    fputs(quote, csv->file);
}

void csv_add_text(csv_writer *csv, const char *text)
{
    add_cell(csv, text, false);
}

void csv_add_copy(csv_writer *csv, const char *text)
{
    add_cell(csv, text, true);
}

void csv_add_number(csv_writer *csv, size_t number)
{
    g_autofree char *text = g_strdup_printf("%zu", number);
    add_cell(csv, text, true);
}

void csv_add_names(csv_writer *csv, const char *words)
{
    g_auto(GStrv) names = g_strsplit(words, " ", -1);
    for (char **name = names; *name; name++)
        csv_add_text(csv, *name);
}

void csv_end_row(csv_writer *csv)
{
    fputs("\r\n", csv->file);
    csv->is_in_row = false;
}
