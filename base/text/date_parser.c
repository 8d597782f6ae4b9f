#include "base/text/date_parser.h"

#include "base/text/text.h"

#include <glib.h>
#include <string.h>

#define NO_DATE "is not a date; write YYYY-MM-DD"

enum { MOST_PARTS = 3, MONTHS = 12 };

typedef struct {
    int numbers[MOST_PARTS];
    size_t digit_counts[MOST_PARTS];
    size_t count;
    int named_month;
    bool has_dots;
} date_parts;

static int month_named(const char *word, size_t length)
{
    static const char *const names[MONTHS] = {"january",   "february", "march",    "april",
                                              "may",       "june",     "july",     "august",
                                              "september", "october",  "november", "december"};
    static const char *const czech[MONTHS] = {
        "leden ledna",   "únor února",    "březen března",      "duben dubna",
        "květen května", "červen června", "červenec července",  "srpen srpna",
        "září",          "říjen října",   "listopad listopadu", "prosinec prosince"};
    g_autofree char *lower = g_utf8_strdown(word, (gssize)length);
    for (int i = 0; i < MONTHS && length >= 3; i++)
        if (g_ascii_strncasecmp(word, names[i], length) == 0 || text_is_one_of(lower, czech[i]))
            return i + 1;
    return 0;
}

static size_t latin_length(const char *text)
{
    const char *end = text;
    while (g_unichar_get_script(g_utf8_get_char_validated(end, -1)) == G_UNICODE_SCRIPT_LATIN)
        end = g_utf8_next_char(end);
    return end - text;
}

/* Collects the numbers and any name of a month, up to any time of day. Returns false if the text
 * has something that no date has. */
static bool split_date(const char *text, date_parts *found)
{
    while (*text) {
        size_t digits = strspn(text, DIGITS);
        size_t letters = latin_length(text);
        if ((digits > 0 && text[digits] == ':') ||
            (letters == 1 && *text == 'T' && found->count > 0))
            return true;
        if (digits > 8 || (digits > 0 && found->count == MOST_PARTS))
            return false;
        if (digits > 0) {
            found->digit_counts[found->count] = digits;
            found->numbers[found->count++] = (int)g_ascii_strtoull(text, NULL, 10);
        }
        bool is_ordinal = letters == 2 && found->count > 0 &&
                          strstr("st nd rd th", (char[]){text[0], text[1], '\0'});
        if (letters > 0 && !is_ordinal &&
            (found->named_month || !(found->named_month = month_named(text, letters))))
            return false;
        found->has_dots |= *text == '.' && text[1];
        /* Beyond ASCII, only a no-break space and the signs of 2024年1月2日 may be there. */
        if (letters == 0 && (guchar)*text >= 0x80 && !g_str_has_prefix(text, "年") &&
            !g_str_has_prefix(text, "月") && !g_str_has_prefix(text, "日") &&
            !g_str_has_prefix(text, "\u00A0"))
            return false;
        text = digits + letters > 0 ? text + digits + letters : g_utf8_next_char(text);
    }
    return true;
}

static const char *make_span(int year, int month, int day, date_span *span)
{
    char text[32];
    g_snprintf(text, sizeof text,
               day     ? "%d-%02d-%02d"
               : month ? "%d-%02d"
                       : "%d",
               year, month, day);
    return date_parse(text, span) ? NULL : NO_DATE;
}

const char *date_parse_typed(const char *text, date_order order, date_span *span)
{
    date_parts found = {0};
    if (!split_date(text, &found) || found.count == 0)
        return NO_DATE;
    const int *n = found.numbers;
    size_t last = found.count - 1;
    bool starts_with_year = found.digit_counts[0] == 4;
    if (found.count == 1 && found.digit_counts[0] == 8)
        return make_span(n[0] / DATE_YEAR, n[0] / 100 % 100, n[0] % 100, span);
    if (!starts_with_year && found.digit_counts[last] != 4)
        return found.count > 1 ? "has no year of four digits; write YYYY-MM-DD" : NO_DATE;
    if (found.named_month)
        return found.count > 2 ? NO_DATE
                               : make_span(n[starts_with_year ? 0 : last], found.named_month,
                                           last > 0 ? n[starts_with_year] : 0, span);
    if (starts_with_year)
        return make_span(n[0], n[1], n[2], span);
    if (found.count == 2)
        return make_span(n[1], n[0], 0, span);
    /* Unless told otherwise, 1.2.2024 has the day first, as is usual where dates have dots. */
    bool is_day_first = n[0] > MONTHS || (n[1] <= MONTHS &&
                                          (order == DATES_DAY_FIRST || (found.has_dots && !order)));
    if (!is_day_first && n[1] <= MONTHS && n[0] != n[1] && !order)
        return "may have the day or the month first; say which with dates: day-first or "
               "month-first";
    return make_span(n[2], n[is_day_first], n[!is_day_first], span);
}

int date_month_in(const char *text)
{
    for (const char *at = text; *at;) {
        size_t digits = strspn(at, DIGITS);
        size_t letters = latin_length(at);
        bool follows_year = (size_t)(at - text) == strlen("YYYY-") && at[-1] == '-' &&
                            strspn(text, DIGITS) == strlen("YYYY");
        bool is_number = digits <= 2 && (follows_year || g_str_has_prefix(at + digits, "月"));
        int month = letters > 0 ? month_named(at, letters)
                    : is_number ? (int)g_ascii_strtoull(at, NULL, 10)
                                : 0;
        if (month >= 1 && month <= MONTHS)
            return month;
        at = digits + letters > 0 ? at + digits + letters : g_utf8_find_next_char(at, NULL);
    }
    return 0;
}
