#include "records/match/lone_letters.h"

#include "base/text/fold.h"
#include "base/text/regex.h"
#include "records/match/word_list.h"

/* A capital A after a word is a letter, as in "vitamin A deficiency". If the next word has a
 * capital too, as in "Towards A Theory", it may be the article. */
#define CERTAIN_A "(?<![\\pL\\d])[\\pL\\d]++[ -]A(?![\\pL\\pM\\d'’.]| \\p{Lu})"

enum { MOST_CERTAIN = 8 };

/* This quick test saves most titles from being folded again. */
static bool may_have_letters(const char *title)
{
    for (const char *c = title; *c; c++)
        if (g_ascii_isalpha(*c) && (c == title || !g_ascii_isalnum(c[-1])) &&
            !g_ascii_isalnum(c[1]))
            return true;
    return strstr(title, "alpha") || !g_str_is_ascii(title);
}

/* The s of "Doe's" is no lone letter. α counts as a, because it is often typed so. */
static bool is_letter(const char *word)
{
    return (fold_token_length(word) == 1 && g_ascii_isalpha(*word) && *word != 's') ||
           word_list_has(" alpha", word, AS_SPELT);
}

static void append_letters(GString *out, arena *arena, const char *text)
{
    const char *before = "";
    FOR_EACH_TOKEN (word, word_list_of(arena, text, "")) {
        if (*before && is_letter(word))
            g_string_append_printf(out, " %.*s%c", (int)fold_token_length(before), before, *word);
        before = word;
    }
}

/* This quick test saves most titles from the regular expression. */
static bool may_have_certain(const char *title)
{
    for (const char *c = title; (c = strchr(c, 'A')); c++)
        if (c > title && (c[-1] == ' ' || c[-1] == '-') && !g_ascii_isalnum(c[1]))
            return true;
    return false;
}

static const char *find_certain(arena *arena, const char *title)
{
    static GRegex *regex;
    if (!may_have_certain(title))
        return "";
    g_autoptr(GString) found = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(regex_once(&regex, CERTAIN_A, G_REGEX_OPTIMIZE), title, 0, &match);
    for (int i = 0; i < MOST_CERTAIN && g_match_info_matches(match); i++) {
        g_autofree char *text = g_match_info_fetch(match, 0);
        append_letters(found, arena, text);
        g_match_info_next(match, NULL);
    }
    return arena_strdup(arena, found->str);
}

lone_letters lone_letters_of(arena *arena, const char *title)
{
    if (!may_have_letters(title))
        return (lone_letters){"", ""};
    g_autoptr(GString) all = g_string_new(NULL);
    append_letters(all, arena, title);
    return (lone_letters){arena_strdup(arena, all->str), find_certain(arena, title)};
}

static bool follow_same_word(const char *a, const char *b)
{
    size_t length = fold_token_length(a);
    return length == fold_token_length(b) && memcmp(a, b, length - 1) == 0;
}

bool lone_letters_conflict(const lone_letters *a, const lone_letters *b)
{
    FOR_EACH_TOKEN (one, a->all) {
        if (word_list_has(b->all, one, AS_SPELT))
            continue;
        FOR_EACH_TOKEN (other, b->all)
            if (follow_same_word(one, other) && !word_list_has(a->all, other, AS_SPELT))
                return true;
    }
    return false;
}

bool lone_letters_are_lost(const lone_letters *a, const lone_letters *b)
{
    return !word_list_is_within(a->certain, b->all, AS_SPELT) ||
           !word_list_is_within(b->certain, a->all, AS_SPELT);
}
