#include "base/text/identifier.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/text/text_array.h"

#include <string.h>

static const struct {
    const char *label;
    identifier_kind kind;
} labels[] = {
    {"urn:isbn", IDENTIFIER_ISBN},          {"isbn-10:", IDENTIFIER_ISBN},
    {"isbn-13:", IDENTIFIER_ISBN},          {"isbn", IDENTIFIER_ISBN},
    {"urn:issn", IDENTIFIER_ISSN},          {"issn", IDENTIFIER_ISSN},
    {"info:lccn/", IDENTIFIER_LCCN},        {"doi:", IDENTIFIER_DOI},
    {"info:doi/", IDENTIFIER_DOI},          {"https://doi.org/", IDENTIFIER_DOI},
    {"http://doi.org/", IDENTIFIER_DOI},    {"https://dx.doi.org/", IDENTIFIER_DOI},
    {"http://dx.doi.org/", IDENTIFIER_DOI},
};

/* Moves `*text` past a label, if it has one, and returns the kind that the label names. */
static identifier_kind skip_label(const char **text)
{
    *text += strspn(*text, " ");
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        const char *rest = text_after(*text, labels[i].label);
        if (rest && (labels[i].kind == IDENTIFIER_LCCN || !g_ascii_isalpha(*rest))) {
            *text = rest + strspn(rest, ": ");
            return labels[i].kind;
        }
    }
    return IDENTIFIER_OTHER;
}

/* Both ISBN-10 and ISSN weigh their digits from the right, modulo 11. */
static char check_modulo_11(const char *digits, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += (count + 1 - i) * (digits[i] - '0');
    return DIGITS "X"[(11 - sum % 11) % 11];
}

static char check_ean(const char *digits)
{
    int sum = 0;
    for (int i = 0; i < 12; i++)
        sum += (i % 2 ? 3 : 1) * (digits[i] - '0');
    return DIGITS[(10 - sum % 10) % 10];
}

static bool passes_modulo_11(const char *number, size_t length)
{
    return strlen(number) == length && strspn(number, DIGITS) >= length - 1 &&
           number[length - 1] == check_modulo_11(number, (int)length - 1);
}

static bool is_isbn13(const char *number)
{
    return strlen(number) == 13 && strspn(number, DIGITS) == 13 &&
           (text_after(number, "978") || text_after(number, "979")) &&
           number[12] == check_ean(number);
}

/* The number at the start of `text` without its dashes and spaces. `*rest` is what follows it. */
static char *take_number(arena *arena, const char *text, const char **rest)
{
    char *number = arena_alloc(arena, strlen(text) + 1);
    size_t length = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        if (strchr(DIGITS "Xx" MASKS, *text))
            number[length++] = g_ascii_toupper(*text);
        else if (*text == ' ' ? passes_modulo_11(number, 10) || is_isbn13(number)
                              : g_unichar_type(g_utf8_get_char(text)) != G_UNICODE_DASH_PUNCTUATION)
            break;
    }
    *rest = text;
    return number;
}

static identifier make_isbn(arena *arena, const char *number)
{
    char *other = NULL;
    if (passes_modulo_11(number, 10)) {
        other = arena_printf(arena, "978%s", number);
        other[12] = check_ean(other);
    } else if (is_isbn13(number) && text_after(number, "978")) {
        other = arena_strdup(arena, number + 3);
        other[9] = check_modulo_11(other, 9);
    }
    return (identifier){IDENTIFIER_ISBN, number, other};
}

static identifier make_issn(arena *arena, const char *number)
{
    if (strlen(number) != 8 || strchr(number, MASK_ANY))
        return (identifier){IDENTIFIER_ISSN, number, NULL};
    return (identifier){IDENTIFIER_ISSN, arena_printf(arena, "%.4s-%s", number, number + 4),
                        number};
}

/* The Library of Congress's rule: no blanks, nothing from a slash on, and the serial number after
 * a hyphen padded to six digits. */
static identifier make_lccn(arena *arena, const char *text)
{
    g_autoptr(GString) number = g_string_new_len(text, (gssize)strcspn(text, "/"));
    g_string_replace(number, " ", "", 0);
    const char *hyphen = strchr(number->str, '-');
    if (hyphen) {
        gssize at = hyphen - number->str;
        g_string_erase(number, at, 1);
        while (number->len - at < 6 && !strpbrk(number->str, MASKS))
            g_string_insert_c(number, at, '0');
    }
    return (identifier){IDENTIFIER_LCCN, arena_strdup(arena, number->str), NULL};
}

static bool is_doi(const char *text)
{
    const char *registrant = text_after(text, "10.");
    size_t length = registrant ? strspn(registrant, DIGITS ".") : 0;
    return length >= 4 && registrant[length] == '/' && registrant[length + 1];
}

identifier identifier_read(arena *arena, identifier_kind kind, const char *text)
{
    if (kind == IDENTIFIER_OTHER)
        return identifier_recognise(arena, text);
    const char *bare = text;
    skip_label(&bare);
    if (kind == IDENTIFIER_LCCN)
        return make_lccn(arena, bare);
    if (kind == IDENTIFIER_DOI) {
        char *decoded = text_after(text, "http") ? g_uri_unescape_string(bare, NULL) : NULL;
        const char *doi = arena_take(arena, decoded);
        return (identifier){kind, doi && g_utf8_validate(doi, -1, NULL) ? doi : bare, NULL};
    }
    const char *rest;
    const char *number = take_number(arena, bare, &rest);
    if (!strpbrk(number, DIGITS))
        return (identifier){kind, text, NULL};
    return kind == IDENTIFIER_ISBN ? make_isbn(arena, number) : make_issn(arena, number);
}

identifier identifier_recognise(arena *arena, const char *text)
{
    const char *bare = text;
    identifier_kind kind = skip_label(&bare);
    if (kind != IDENTIFIER_OTHER && *bare)
        return identifier_read(arena, kind, text);
    if (is_doi(bare))
        return (identifier){IDENTIFIER_DOI, bare, NULL};

    const char *rest;
    const char *number = take_number(arena, bare, &rest);
    bool alone = !*rest || strchr(" (", *rest);
    if (alone && (passes_modulo_11(number, 10) || is_isbn13(number)))
        return make_isbn(arena, number);
    if (alone && passes_modulo_11(number, 8) && bare[4] == '-')
        return make_issn(arena, number);
    return (identifier){IDENTIFIER_OTHER, text, NULL};
}

/* How many digits name the country or language, in an ISBN that goes on with `digits` after its
 * prefix of 978 or 979. */
static size_t group_length(const char *digits, bool is_979)
{
    static const struct {
        const char *below;
        size_t length;
    } groups[] = {{"6", 1},  {"65", 3}, {"7", 2},   {"8", 1},
                  {"95", 2}, {"99", 3}, {"999", 4}, {":", 5}};
    if (is_979)
        return *digits == '8' ? 1 : 2;
    size_t i = 0;
    while (strcmp(digits, groups[i].below) >= 0)
        i++;
    return groups[i].length;
}

/* Gives the ISBN with a hyphen before each of those places, as far as it goes. */
static char *hyphenated(const char *isbn, guint places)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; isbn[i]; i++) {
        if (i > 0 && places & 1U << i && isbn[i] != MASK_ANY)
            g_string_append_c(out, '-');
        g_string_append_c(out, isbn[i]);
    }
    return g_string_free(out, false);
}

/* An ISBN's parts are its group, publisher, title and check digit. Where the publisher ends is
 * known only from a register that grows every month, so each length is tried. Booksellers write a
 * hyphen only after the prefix. The ISBN may have a wrong check digit, or be a beginning and a *.
 */
static void add_hyphenations(GPtrArray *spellings, const char *isbn)
{
    enum { PREFIX = 3, DIGITS_BEFORE_CHECK = 9 };
    size_t length = isbn ? strspn(isbn, DIGITS "X") : 0;
    bool is_beginning = length > PREFIX && isbn[length] == MASK_ANY && !isbn[length + 1];
    if (is_beginning ? length > 13 : (length != 10 && length != 13) || isbn[length])
        return;
    int prefix = (is_beginning ? text_after(isbn, "97") != NULL : length == 13) ? PREFIX : 0;
    if (!g_ascii_isdigit(isbn[prefix]))
        return;
    int publisher = prefix + (int)group_length(isbn + prefix, prefix > 0 && isbn[2] == '9');
    int check = prefix + DIGITS_BEFORE_CHECK;
    for (int title = publisher + 1; title < check; title++)
        text_array_take_once(spellings, hyphenated(isbn, 1U << prefix | 1U << publisher |
                                                             1U << title | 1U << check));
    text_array_take_once(spellings, hyphenated(isbn, 1U << prefix));
}

GPtrArray *identifier_spellings(identifier id, const char *typed, bool hyphenates)
{
    GPtrArray *spellings = g_ptr_array_new_with_free_func(g_free);
    text_array_take_once(spellings, g_strdup(id.value));
    text_array_take_once(spellings, g_strdup(id.variant));
    if (id.kind != IDENTIFIER_ISBN)
        return spellings;
    skip_label(&typed);
    char *as_typed = g_ascii_strup(typed, (gssize)strspn(typed, DIGITS "Xx-" MASKS));
    if (strlen(as_typed) <= strlen(id.value))
        g_clear_pointer(&as_typed, g_free);
    text_array_take_once(spellings, as_typed);
    if (hyphenates) {
        add_hyphenations(spellings, id.value);
        add_hyphenations(spellings, id.variant);
    }
    return spellings;
}
