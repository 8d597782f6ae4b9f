#include "cql/sql/regex.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/text/unfold.h"
#include "base/words/respell.h"

#include <string.h>

/* A word ends where a number begins, as in COVID19. */
#define BEFORE_WORD "[^0-9A-Za-z]"
#define BEFORE_NUMBER "[^0-9]"
#define AFTER_WORD "[^A-Za-z]"
#define AFTER_NUMBER "[^0-9A-Za-z]"

/* Ranges in which every character folds to letters, so that none can stand between two words. */
#define COMMON_LETTERS "0-9A-Za-zÀ-ÖØ-öø-ƿΑ-Ρα-ώЀ-ҁ一-龥"

/* The usual characters that end a token, except for those that may be part of it, as in C++. */
#define SEPARATORS                                                                                 \
    " \t\n\r!\"$%&'()*,-./"                                                                        \
    ":;<=>?@[\\]^_`{|}~\u00A0«·»‐–—‘’‚“”„…\u3000、。《》「」【】！（），：；？"

/* MariaDB's compiled expressions may not exceed 64 KiB. */
enum { MAX_LETTERS = 48, MAX_EXPRESSION = 24 * 1024 };

static void append_class(GString *out, gunichar letter, const char *alone, const char *joined)
{
    g_string_append_unichar(g_string_append_c(out, '['), letter);
    g_string_append_printf(out, "%s%s]", alone, joined);
}

static void append_separators(GString *out, const char *excluded)
{
    g_string_append_c(out, '[');
    for (const char *c = SEPARATORS; *c; c = g_utf8_next_char(c)) {
        const char *control = strchr("\t\n\r", *c);
        if (excluded && g_utf8_strchr(excluded, -1, g_utf8_get_char(c)))
            continue;
        g_string_append(out, control || strchr("\\[]^-", *c) ? "\\" : "");
        g_string_append_unichar(out, !control     ? g_utf8_get_char(c)
                                     : *c == '\t' ? 't'
                                     : *c == '\n' ? 'n'
                                                  : 'r');
    }
    g_string_append_c(out, ']');
}

/* A sign can follow only a token's first letter. */
static bool has_sign(const char *token)
{
    return token[1] && g_ascii_isalpha(*token) &&
           g_utf8_strchr(FOLDED_SIGNS, -1, g_utf8_get_char(token + 1));
}

/* Whether the phrase is short, and has no sign and no mask, except perhaps a * at the end of its
 * last word. */
static bool is_plain(const cql_phrase *phrase)
{
    glong letters = 0;
    for (size_t i = 0; i < phrase->count; i++) {
        const char *mask = strpbrk(phrase->tokens[i], MASKS);
        if (mask &&
            (i + 1 < phrase->count || mask == phrase->tokens[i] || *mask != MASK_ANY || mask[1]))
            return false;
        if (has_sign(phrase->tokens[i]))
            return false;
        letters += g_utf8_strlen(phrase->tokens[i], -1);
    }
    return letters <= MAX_LETTERS;
}

static void append_edge(GString *out, bool is_start, bool is_anchored, const char *token)
{
    if (!is_anchored && (fold_has_unspaced(token) || (!is_start && strpbrk(token, MASKS))))
        return;
    g_string_append(out, !is_anchored ? (is_start ? "(?:^|" : "(?:$|") : is_start ? "^" : "");
    append_separators(out, NULL);
    g_string_append(out, !is_anchored ? ")" : is_start ? "*" : "*$");
}

static const char *certain_phrase(arena *arena, const cql_phrase *phrase, const char *separator)
{
    const char *last = phrase->tokens[phrase->count - 1];
    if (!is_plain(phrase) || (phrase->at_end && strpbrk(last, MASKS)))
        return NULL;
    /* Words are in the same value if none of the separator's characters is between them. Spaces
     * around the separator do not count: of " ; " only the semicolon does. */
    const char *separator_core =
        separator && separator[strspn(separator, " ")] ? text_squeeze(arena, separator) : separator;
    g_autoptr(GString) out = g_string_new(NULL);
    append_edge(out, true, phrase->at_start, phrase->tokens[0]);
    for (size_t i = 0; i < phrase->count; i++) {
        const char *token = phrase->tokens[i];
        if (i > 0) {
            append_separators(out, separator_core && *separator_core ? separator_core : separator);
            bool may_touch = fold_has_unspaced(token) || fold_has_unspaced(phrase->tokens[i - 1]);
            g_string_append_c(out, may_touch ? '*' : '+');
        }
        for (const char *c = token; *c && *c != MASK_ANY; c = g_utf8_next_char(c))
            append_class(out, g_utf8_get_char(c), unfold(g_utf8_get_char(c), FROM_ALONE), "");
    }
    append_edge(out, false, phrase->at_end, last);
    return arena_strdup(arena, out->str);
}

static const char *either(arena *arena, const char *a, const char *b)
{
    return a && b && strlen(a) + strlen(b) <= MAX_EXPRESSION ? arena_printf(arena, "%s|%s", a, b)
                                                             : NULL;
}

const char *spelling_certain(arena *arena, const cql_phrases *phrases, const char *separator)
{
    if ((separator && fold_has_tokens(separator)) || phrases->op == CQL_AND)
        return NULL;
    if (phrases->op == CQL_CLAUSE)
        return certain_phrase(arena, &phrases->phrase, separator);
    return either(arena, spelling_certain(arena, phrases->left, separator),
                  spelling_certain(arena, phrases->right, separator));
}

/* Adds the characters in which the letter may be hidden from the expression, such as the base of
 * its decomposed form. Text that has any of them counts as a possible match. */
static void add_fallback(GString *fallback, gunichar letter)
{
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    if (g_unichar_fully_decompose(letter, false, parts, G_N_ELEMENTS(parts)) > 1)
        g_string_append_unichar(fallback, parts[0]);
    const char *split = unfold(letter, FROM_SPLIT);
    g_string_append(fallback, strstr(fallback->str, split) ? "" : split);
}

/* Returns an expression for the letters in order, with anything but common letters between them. */
static const char *loose_regex(arena *arena, const char *letters, bool starts_word, bool ends_word)
{
    g_autoptr(GString) out = g_string_new(!starts_word                ? ""
                                          : g_ascii_isdigit(*letters) ? "(?:^|" BEFORE_NUMBER ")"
                                                                      : "(?:^|" BEFORE_WORD ")");
    g_autoptr(GString) fallback = g_string_new(TEXT_REPLACEMENT);
    gunichar previous = 0;
    size_t count = 0;
    for (const char *c = letters; *c && count++ < MAX_LETTERS; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        if (previous) {
            g_string_append(out, "(?:[^" COMMON_LETTERS);
            g_string_append(g_string_append_unichar(out, letter), "]*");
        }
        append_class(out, letter, unfold(letter, FROM_ALONE), unfold(letter, FROM_JOINED));
        g_string_append(out, !previous ? "" : unfold_joins(previous, letter) ? ")?" : ")");
        add_fallback(fallback, letter);
        previous = letter;
    }
    if (ends_word && count <= MAX_LETTERS)
        g_string_append(out, g_unichar_isdigit(previous) ? "(?:$|" AFTER_NUMBER ")"
                                                         : "(?:$|" AFTER_WORD ")");
    return arena_printf(arena, "%s|[%s]", out->str, fallback->str);
}

static const char *longest_piece(arena *arena, const cql_phrase *phrase)
{
    const char *longest = "";
    for (size_t i = 0; i < phrase->count; i++) {
        const char *token = phrase->tokens[i];
        g_auto(GStrv) pieces =
            g_strsplit_set(has_sign(token) ? arena_strndup(arena, token, 1) : token, MASKS, -1);
        for (char **piece = pieces; *piece; piece++)
            if (strlen(*piece) > strlen(longest))
                longest = arena_strdup(arena, *piece);
    }
    return longest;
}

/* A number may be held in another spelling. The two lengths of an ISBN share only nine digits, and
 * an LCCN may lack the zeros after its year, as in 85-2 for 85000002. */
static const char *possible_number(arena *arena, const char *piece)
{
    size_t length = strlen(piece);
    size_t digits = strspn(piece, DIGITS);
    const char *core = digits == 13 && length == 13  ? arena_strndup(arena, piece + 3, 9)
                       : digits >= 9 && length == 10 ? arena_strndup(arena, piece, 9)
                                                     : piece;
    const char *plain = loose_regex(arena, core, false, false);
    const char *serial = piece + length - MIN(length, 6);
    if (length < 8 || strspn(serial - 2, DIGITS) != 8 || *serial != '0')
        return plain;
    return arena_printf(arena, "%s|%.2s *- *0*%s", plain, serial - 2, serial + strspn(serial, "0"));
}

static const char *possible_phrase(arena *arena, const cql_phrase *phrase, spelling_context context)
{
    const char *piece = longest_piece(arena, phrase);
    const char *letters = arena_take(arena, g_strjoinv("", (char **)phrase->tokens));
    if (!*piece)
        return NULL;
    if (context != HELD_AS_TEXT && strpbrk(piece, DIGITS))
        return strpbrk(letters, MASKS) ? NULL : possible_number(arena, piece);
    if (context != HELD_AS_TEXT || !is_plain(phrase))
        return loose_regex(arena, piece, false, false);
    const char *last = phrase->tokens[phrase->count - 1];
    return loose_regex(arena, arena_strndup(arena, letters, strcspn(letters, MASKS)),
                       !fold_has_unspaced(phrase->tokens[0]),
                       !fold_has_unspaced(last) && !strpbrk(last, MASKS));
}

static bool has_and_word(const cql_phrase *phrase)
{
    for (size_t i = 0; i < phrase->count; i++)
        if (respell_may_give(phrase->tokens[i]))
            return true;
    return false;
}

const char *spelling_possible(arena *arena, const cql_phrases *phrases, spelling_context context)
{
    if (phrases->op == CQL_CLAUSE) {
        const char *found = possible_phrase(arena, &phrases->phrase, context);
        if (has_and_word(&phrases->phrase))
            found = either(arena, found, "&");
        /* A character may be written as a reference, or after an escape of MARC-8. */
        return context == HELD_AS_MARC ? either(arena, found, "&#|\\e") : found;
    }
    const char *left = spelling_possible(arena, phrases->left, context);
    const char *right = spelling_possible(arena, phrases->right, context);
    if (phrases->op == CQL_OR)
        return either(arena, left, right);
    return !right || (left && strlen(left) > strlen(right)) ? left : right;
}
