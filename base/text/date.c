#include "base/text/date.h"

#include "base/text/fold.h"
#include "base/text/text.h"

#include <string.h>

static int read_digits(const char *digits, size_t count)
{
    int value = 0;
    for (size_t i = 0; i < count; i++)
        value = value * 10 + (digits[i] - '0');
    return value;
}

/* The value of "-NN" at the start of `text`, or 0. */
static int month_or_day(const char *text)
{
    return text[0] == '-' && strspn(text + 1, DIGITS) == 2 ? read_digits(text + 1, 2) : 0;
}

/* Reads as much of a date as follows four digits, and returns where it ends. */
static const char *read_date(const char *text, date_span *span)
{
    int year = read_digits(text, 4);
    int month = month_or_day(text + 4);
    if (month < 1 || month > 12) {
        *span = (date_span){year * DATE_YEAR + NEW_YEAR, year * DATE_YEAR + YEARS_END};
        return text + 4;
    }
    int start = year * DATE_YEAR + month * 100;
    int day = month_or_day(text + 7);
    if (!g_date_valid_dmy(day, month, year)) {
        *span = (date_span){start + 1, start + 31};
        return text + 7;
    }
    *span = (date_span){start + day, start + day};
    return text + 10;
}

static bool parse_masked_year(const char *text, size_t digits, date_span *span)
{
    const char *masks = text + digits;
    bool open = masks[0] == MASK_ANY && !masks[1];
    bool counted = strlen(text) == 4 && strspn(masks, (char[]){MASK_ONE, '\0'}) == 4 - digits;
    if (!open && !counted)
        return false;

    int years = 1;
    for (size_t i = digits; i < 4; i++)
        years *= 10;
    int first = read_digits(text, digits) * years;
    *span = (date_span){first * DATE_YEAR + NEW_YEAR, (first + years - 1) * DATE_YEAR + YEARS_END};
    return true;
}

bool date_parse(const char *text, date_span *span)
{
    size_t digits = strspn(text, DIGITS);
    if (digits <= 4 && strpbrk(text, MASKS))
        return parse_masked_year(text, digits, span);
    return digits == 4 && *read_date(text, span) == '\0';
}

/* A number with a zero in front is a year only where it stands alone, as in "0987" or "0987-05". */
static bool find_early_date(const char *text, date_span *span)
{
    if (strspn(text, DIGITS) != 4 || text[0] != '0' || text[1] == '0')
        return false;
    date_span found;
    const char *rest = read_date(text, &found);
    if (*rest && (rest == text + 4 || (*rest != 'T' && *rest != ' ')))
        return false;
    *span = found;
    return true;
}

bool date_find(const char *text, date_span *span)
{
    const char *whole = text;
    while ((text = strpbrk(text, DIGITS))) {
        size_t digits = strspn(text, DIGITS);
        /* Eight digits are YYYYMMDD. MARC writes 0000 and 9999 where it has no year. */
        if ((digits == 4 || digits == 8) && (*text == '1' || *text == '2')) {
            read_date(text, span);
            return true;
        }
        text += digits;
    }
    return find_early_date(whole, span);
}

const char *date_find_year(arena *arena, const char *text)
{
    date_span span;
    return text && date_find(text, &span) ? arena_printf(arena, "%04d", span.first / DATE_YEAR)
                                          : NULL;
}

const char *date_write(arena *arena, date_span span)
{
    return arena_printf(arena,
                        date_is_whole_years(span) ? "%04d"
                        : span.first < span.last  ? "%04d-%02d"
                                                  : "%04d-%02d-%02d",
                        span.first / DATE_YEAR, span.first / 100 % 100, span.first % 100);
}

bool date_is_whole_years(date_span span)
{
    return span.first % DATE_YEAR == NEW_YEAR && span.last % DATE_YEAR == YEARS_END;
}
