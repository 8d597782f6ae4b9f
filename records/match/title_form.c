#include "records/match/title_form.h"

#include "base/text/edit_distance.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/match/numerals.h"
#include "records/match/signs.h"
#include "records/match/title_notes.h"

#include <string.h>

#define SMALL_WORDS "the a an and of on in for der die das ein eine und le la les l et el los il y"
#define SUBTITLE_MARKS ":;=(/：（—"

enum { LETTERS_PER_TYPO = 20, MOST_TYPOS = 4, WORDS_OF_A_PART = 2 };

static size_t main_title_bytes(const char *title)
{
    for (const char *c = g_utf8_next_char(title); *title && *c; c = g_utf8_next_char(c))
        if (!g_ascii_isalnum(*c) &&
            (*c == ' '   ? c[1] == '-' && c[2] == ' '
             : *c == '-' ? c[1] == '-'
                         : g_utf8_strchr(SUBTITLE_MARKS, -1, g_utf8_get_char(c)) != NULL))
            return c - title;
    return strlen(title);
}

static figure_position find_figure_position(const char *title)
{
    bool is_raised = false;
    bool is_lowered = false;
    for (const char *c = title; *c; c = g_utf8_next_char(c)) {
        gunichar figure = (guchar)*c < 0x80 ? 0 : g_utf8_get_char(c);
        is_raised |= figure && g_utf8_strchr("⁰¹²³⁴⁵⁶⁷⁸⁹", -1, figure);
        is_lowered |= figure >= U'₀' && figure <= U'₉';
    }
    return is_raised - is_lowered;
}

/* A title that was taken from a web page may still have references, such as &gt; or &#x266F;. */
static char *with_references_resolved(const char *title)
{
    if (!strchr(title, '&'))
        return g_strdup(title);
    g_autoptr(GString) text = g_string_new(title);
    g_string_replace(text, "&lt;", "<", 0);
    g_string_replace(text, "&gt;", ">", 0);
    return text_resolve_references(text->str);
}

title_form title_form_of(arena *arena, const char *title)
{
    g_autofree char *plain = with_references_resolved(title);
    title_notes_drop(plain);
    title_labels labels = title_labels_take(arena, plain, SMALL_WORDS);
    g_autofree char *text = signs_spell(plain);
    title_form form = {.words = word_list_of(arena, text, SMALL_WORDS),
                       .labels = labels,
                       .lone = lone_letters_of(arena, text),
                       .figures = find_figure_position(plain),
                       .is_translation = title_labels_is_translation(plain)};
    char *letters = arena_reserve(arena, strlen(form.words) + 1);
    size_t length = 0;
    for (const char *c = form.words; (letters[length] = *c); c++)
        length += *c != ' ';
    form.letters = letters;
    form.is_latin = g_str_is_ascii(letters);
    g_autoptr(GString) designators = g_string_new(NULL);
    FOR_EACH_TOKEN (word, form.words)
        numerals_append_designators(designators, word);
    form.designators = arena_strdup(arena, designators->str);

    char *subtitle = text + main_title_bytes(text);
    form.main_length = length;
    if (*subtitle) {
        *subtitle = '\0';
        const char *main = word_list_of(arena, text, SMALL_WORDS);
        form.main_length = MIN(strlen(main) - word_list_count(main), length);
    }
    return form;
}

static bool is_shortened(const title_form *part, const title_form *whole)
{
    return strlen(part->letters) == whole->main_length &&
           g_str_has_prefix(whole->letters, part->letters);
}

/* Whether `whole` is `part` followed by more words that do not name a part of it.
 * "Salt marshes of Europe" continues "Salt marshes", but "Salt marshes, vol. 2" does not, since a
 * number is among the first two further words. After a long title, such as that of a conference, a
 * year is allowed there. */
static bool is_continued(const title_form *part, const title_form *whole)
{
    size_t length = strlen(part->words);
    if (!g_str_has_prefix(whole->words, part->words) || whole->words[length] != ' ' ||
        signs_is_sign_word(whole->words + length + 1))
        return false;
    g_autoptr(GString) designators = g_string_new(NULL);
    bool is_long = word_list_count(part->words) >= UNMISTAKABLE_WORDS;
    int count = 0;
    FOR_EACH_TOKEN (word, whole->words + length)
        if (count++ < WORDS_OF_A_PART && !(is_long && strspn(word, DIGITS) == strlen("YYYY")))
            numerals_append_designators(designators, word);
    return designators->len == 0;
}

/* Whether `whole` has every word that `other` has before its subtitle. */
static bool has_main_words(const title_form *whole, const title_form *other)
{
    size_t letters = 0;
    FOR_EACH_TOKEN (word, other->words) {
        if (letters >= other->main_length)
            break;
        if (!word_list_has(whole->words, word, AS_SPELT))
            return false;
        letters += fold_token_length(word);
    }
    return letters > 0;
}

static title_similarity compare_words(const title_form *a, const title_form *b)
{
    if (!*a->letters || !*b->letters)
        return TITLES_DIFFER;
    bool same_designators = g_str_equal(a->designators, b->designators);
    if (g_str_equal(a->letters, b->letters))
        return TITLES_EQUAL;
    if (same_designators && (is_shortened(a, b) || is_shortened(b, a)))
        return TITLES_SHORTENED;

    /* Only Latin titles may have typos, since one Chinese character is a whole word. */
    size_t typos = a->is_latin ? MIN(strlen(a->letters) / LETTERS_PER_TYPO, MOST_TYPOS) : 0;
    if (same_designators && edit_distance(a->letters, b->letters, typos) <= typos)
        return TITLES_NEAR;
    if (same_designators && (word_list_is_within(a->words, b->words, OR_MISSPELT) ||
                             word_list_is_within(b->words, a->words, OR_MISSPELT)))
        return TITLES_CONTAINED;
    if (is_continued(a, b) || is_continued(b, a))
        return TITLES_CONTAINED;
    bool designators_fit = word_list_is_within(a->designators, b->designators, AS_SPELT) ||
                           word_list_is_within(b->designators, a->designators, AS_SPELT);
    return designators_fit && (has_main_words(a, b) || has_main_words(b, a)) ? TITLES_OVERLAP
                                                                             : TITLES_DIFFER;
}

/* Whether this is a space between two numbers. Folding makes "1 5" of 1.5, which must not equal 15.
 * But "10 000" is one number, and equals 10000. */
static bool starts_another_number(const char *gap)
{
    return *gap == ' ' && g_ascii_isdigit(gap[-1]) && g_ascii_isdigit(gap[1]) &&
           strspn(gap + 1, DIGITS) != strlen("000");
}

/* The two word lists must have the same letters, and may differ only in their spaces. */
static bool have_same_numbers(const char *a, const char *b)
{
    for (a++, b++; *a; a++, b++) {
        if (starts_another_number(a) != starts_another_number(b))
            return false;
        a += *a == ' ';
        b += *b == ' ';
    }
    return true;
}

/* Whether `typed` has the letter a where `greek` has α, as in "TNF-a" and "TNF-α". */
static bool has_alpha_as_letter(const title_form *typed, const title_form *greek)
{
    if (!word_list_has(greek->words, "alpha", AS_SPELT) ||
        !g_str_equal(typed->lone.all, greek->lone.all))
        return false;
    g_autoptr(GString) rest = g_string_new(greek->words);
    g_string_replace(rest, " alpha", "", 0);
    return signs_agree(typed->words, rest->str);
}

/* Whether a label, a lone letter or a sign separates two titles whose words are similar. */
static bool details_conflict(const title_form *a, const title_form *b, title_similarity of_words)
{
    if (of_words == TITLES_DIFFER)
        return false;
    if (title_labels_conflict(&a->labels, a->words, &b->labels, b->words) ||
        lone_letters_conflict(&a->lone, &b->lone))
        return true;
    /* Signs and letters do not count in a subtitle that only one title has, so "Salt: the β phase"
     * is still "Salt". */
    if (of_words == TITLES_SHORTENED || is_continued(a, b) || is_continued(b, a))
        return false;
    if (lone_letters_are_lost(&a->lone, &b->lone))
        return true;
    if (of_words == TITLES_EQUAL)
        return a->figures * b->figures < 0 || !have_same_numbers(a->words, b->words);
    return !signs_agree(a->words, b->words) && !has_alpha_as_letter(a, b) &&
           !has_alpha_as_letter(b, a);
}

title_similarity title_compare(const title_form *a, const title_form *b)
{
    title_similarity of_words = compare_words(a, b);
    return details_conflict(a, b, of_words) ? TITLES_DIFFER : of_words;
}

bool title_differs_only_in_detail(const title_form *a, const title_form *b)
{
    return details_conflict(a, b, compare_words(a, b));
}
