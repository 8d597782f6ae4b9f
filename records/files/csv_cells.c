#include "records/files/csv_cells.h"

#include "base/text/identifier.h"
#include "base/text/regex.h"
#include "base/text/text.h"

#include <string.h>

typedef enum { SEPARATOR, NUMBER_SEPARATOR, AND, GROUPED, EXPONENT, DAY_AND_MONTH } pattern_name;

#define MONTH "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
#define BETWEEN_VALUES "&(?:#\\w+|amp);(*SKIP)(*FAIL)|[;|\\n；、]"

static const char *const patterns[] = {
    [SEPARATOR] = BETWEEN_VALUES,
    [NUMBER_SEPARATOR] = BETWEEN_VALUES "|(?<=[\\dX-]{8})(?:, *| +)(?=\\d[\\dX-]{7})",
    /* BibTeX's way of joining names, which "Food and Agriculture Organization" is not. */
    [AND] = "\\G[^,]++,.*?\\K and (?=[^,]++,)",
    [GROUPED] = "^\\d{1,3}([,. '’\\x{A0}\\x{202F}])\\d{3}(?:\\1\\d{3})*(?:[.,]0{1,2})?$"
                "|^\\d+[.,]0{1,2}$",
    [EXPONENT] = "^\\d(?:[.,]\\d+)?E\\+\\d{1,2}$|^\\d[.,]\\d+E\\d{1,2}$",
    [DAY_AND_MONTH] = "^(?:\\d\\d?-" MONTH "|" MONTH "-\\d\\d|\\d\\d?月\\d\\d?日|\\d\\d\\.[IVX]+)$",
};

static GRegex *compiled(pattern_name name)
{
    static GRegex *regexes[G_N_ELEMENTS(patterns)];
    return regex_once(&regexes[name], patterns[name], G_REGEX_CASELESS);
}

static bool matches(pattern_name name, const char *text)
{
    return g_regex_match(compiled(name), text, 0, NULL);
}

/* People keep a number from being changed by writing it as ="0123" or '0123. */
static char *without_guard(arena *arena, const char *text)
{
    size_t length = strlen(text);
    if (length >= 3 && g_str_has_prefix(text, "=\"") && text[length - 1] == '"')
        return arena_strndup(arena, text + 2, length - 3);
    return arena_strdup(arena, text + (text[0] == '\'' && g_ascii_isdigit(text[1])));
}

static char *only_digits(char *text)
{
    char *end = text;
    for (const char *c = text; *c; c++)
        if (g_ascii_isdigit(*c))
            *end++ = *c;
    *end = '\0';
    return text;
}

/* Undoes the way in which a spreadsheet shows a whole number, such as 1,999 or 1999.0. Returns NULL
 * if digits have been lost, as in 9.78031E+12. */
static char *as_typed(char *text)
{
    if (matches(EXPONENT, text)) {
        char *exponent = strpbrk(text, "Ee");
        size_t digits = g_ascii_strtoull(exponent + 1, NULL, 10) + 1;
        *exponent = '\0';
        return strlen(only_digits(text)) == digits ? text : NULL;
    }
    if (!matches(GROUPED, text))
        return text;
    char *last = text + strlen(text);
    while (g_ascii_isdigit(last[-1]))
        last--;
    if (strlen(last) < 3)
        *last = '\0';
    return only_digits(text);
}

/* A number loses its leading zeros, but the check digit shows whether they belong there. One that
 * was rounded and then shown in full ends in zeros. */
static const char *standard_number(arena *arena, reference_part part, const char *text)
{
    size_t length = strlen(text);
    size_t full = part == REF_ISBN ? 10 : 8;
    if (strspn(text, DIGITS) < length)
        return text;
    if (length == 13 && g_str_has_suffix(text, "000000"))
        return NULL;
    if (length >= full || length < full - 3)
        return text;
    const char *padded = arena_printf(arena, "%.*s%s", (int)(full - length), "000", text);
    if (part == REF_ISSN)
        padded = arena_printf(arena, "%.4s-%s", padded, padded + 4);
    return identifier_recognise(arena, padded).kind != IDENTIFIER_OTHER ? padded : text;
}

/* A date that is shown as a number of days, such as 35504, has no year that can be trusted. */
static const char *publication_date(arena *arena, const char *text)
{
    size_t digits = text[strspn(text, DIGITS)] ? 0 : strlen(text);
    if (digits == 3)
        return arena_printf(arena, "0%s", text);
    return digits == 5 || matches(DAY_AND_MONTH, text) ? NULL : text;
}

static bool is_numeric(reference_part part)
{
    return part == REF_DATE || part == REF_ISBN || part == REF_ISSN ||
           (part >= REF_VOLUME && part <= REF_LAST_PAGE);
}

/* These are what a spreadsheet saves for a formula that fails, or a column that is too narrow. */
static bool is_error(const char *text)
{
    return text_is_one_of(text, "#N/A #NAME? #VALUE! #REF! #NUM! #DIV/0! #NULL!") ||
           (strlen(text) > 3 && !text[strspn(text, "#")]);
}

/* Returns NULL if the value is damaged. */
static const char *restore(arena *arena, reference_part part, const char *cell)
{
    enum { LONGEST_NUMBER = 100 };
    char *text = without_guard(arena, cell);
    if (is_error(text))
        return NULL;
    /* Chinese keyboards give digits of their own. */
    if (is_numeric(part) && !g_str_is_ascii(text) && strlen(text) < LONGEST_NUMBER)
        text = arena_take(arena, g_utf8_normalize(text, -1, G_NORMALIZE_NFKC));
    switch (part) {
    case REF_ISBN:
    case REF_ISSN:
        return as_typed(text) ? standard_number(arena, part, text) : NULL;
    case REF_DATE:
        return as_typed(text) ? publication_date(arena, text) : NULL;
    case REF_VOLUME:
    case REF_ISSUE:
    case REF_PAGES:
    case REF_LAST_PAGE:
        return matches(DAY_AND_MONTH, text) ? NULL : as_typed(text);
    case REF_ID:
    case REF_BARCODE:
    case REF_IDENTIFIER:
        /* 12.0 is 12 as a program writes it, but the point in 12.000 may belong to the id. */
        return matches(EXPONENT, text) || g_str_equal(text + strspn(text, DIGITS), ".0")
                   ? as_typed(text)
                   : text;
    default:
        return text;
    }
}

const char *csv_cell_as_text(arena *arena, const char *cell)
{
    return restore(arena, REF_ID, cell);
}

const char *csv_cell_as_number(arena *arena, const char *cell)
{
    char *text = without_guard(arena, cell);
    return is_error(text) || matches(DAY_AND_MONTH, text) ? NULL : as_typed(text);
}

static bool add_value(reference *ref, reference_part part, const char *label, const char *text)
{
    const char *value = restore(ref->arena, part, text);
    if (!value) {
        reference_add(ref, REF_UNKNOWN,
                      arena_printf(ref->arena, "%s, damaged by a spreadsheet", label), text);
        return false;
    }
    bool is_issn = part == REF_ISBN && strlen(value) == 9 && value[4] == '-';
    reference_add(ref, is_issn ? REF_ISSN : part, label, value);
    return true;
}

/* Returns the values in a cell. */
static char **split(reference_part part, const char *cell)
{
    /* GLib checks the whole text again for each value that it finds. */
    enum { LONGEST_LIST = 32 * 1024 };
    bool is_name = part >= REF_AUTHOR && part <= REF_CONTRIBUTOR;
    bool is_number = part == REF_ISBN || part == REF_ISSN || part == REF_BARCODE;
    if (part == REF_LINK)
        return g_strsplit_set(cell, "|\n", -1);
    if (!is_name && !is_number && part != REF_SUBJECT && part != REF_LANGUAGE)
        return g_strdupv((char *[]){(char *)cell, NULL});
    if (strlen(cell) > LONGEST_LIST)
        return g_strsplit_set(cell, ";|\n", -1);
    bool has_and = is_name && !strchr(cell, ';') && strstr(cell, " and ");
    return g_regex_split(compiled(is_number ? NUMBER_SEPARATOR
                                  : has_and ? AND
                                            : SEPARATOR),
                         cell, 0);
}

bool csv_cell_read(reference *ref, reference_part part, const char *label, const char *cell)
{
    g_auto(GStrv) values = split(part, cell);
    bool is_whole = true;
    for (char **value = values; *value; value++)
        is_whole &= add_value(ref, part, label, g_strstrip(*value));
    return is_whole;
}
