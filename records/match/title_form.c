#include "records/match/title_form.h"

#include "base/simd.h"
#include "base/text/edit_distance.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "base/words/function_words.h"
#include "records/match/numerals.h"
#include "records/match/signs.h"
#include "records/match/title_notes.h"

#include <string.h>

#define SUBTITLE_MARKS ":;=(/：（—"

enum { LETTERS_PER_TYPO = 20, MOST_TYPOS = 4, WORDS_OF_A_PART = 2 };

static const short_word small_words[] = {"the", "a",   "an",  "and", "of",   "on",  "in", "for",
                                         "der", "die", "das", "ein", "eine", "und", "le", "la",
                                         "les", "l",   "et",  "el",  "los",  "il",  "y"};

static simd_block may_begin_subtitle(simd_block bytes)
{
    return (bytes < 0) | (bytes == '-') | (bytes == ':') | (bytes == ';') | (bytes == '=') |
           (bytes == '(') | (bytes == '/');
}

/* The subtitle begins at such a mark, or at a dash, which may be typed " - " or "--". */
static size_t main_title_bytes(const char *title)
{
    const char *end = title + strlen(title);
    const char *second = *title ? g_utf8_next_char(title) : end;
    for (const char *c = second; (c = simd_find(c, end, may_begin_subtitle)) < end;
         c = g_utf8_next_char(c))
        if (*c == '-' ? c[1] == '-' || (c > second && c[-1] == ' ' && c[1] == ' ')
                      : g_utf8_strchr(SUBTITLE_MARKS, -1, g_utf8_get_char(c)) != NULL)
            return c - title;
    return end - title;
}

static figure_position find_figure_position(const char *title)
{
    bool is_raised = false;
    bool is_lowered = false;
    for (const char *c = simd_find(title, title + strlen(title), simd_not_ascii); *c;
         c = g_utf8_next_char(c)) {
        gunichar figure = (guchar)*c < 0x80 ? 0 : g_utf8_get_char(c);
        is_raised |= figure && g_utf8_strchr("⁰¹²³⁴⁵⁶⁷⁸⁹", -1, figure);
        is_lowered |= figure >= U'₀' && figure <= U'₉';
    }
    return is_raised - is_lowered;
}

/* A title that was taken from a web page may still have references, such as &gt; or &#x266F;. */
static char *with_references_resolved(arena *arena, const char *title)
{
    if (!strchr(title, '&'))
        return arena_strdup(arena, title);
    g_autoptr(GString) text = g_string_new(title);
    g_string_replace(text, "&lt;", "<", 0);
    g_string_replace(text, "&gt;", ">", 0);
    return arena_take(arena, text_resolve_references(text->str));
}

static inline simd_block is_space(simd_block bytes)
{
    return bytes == ' ';
}

/* It may write up to a block more than the length. */
static inline char *copy_word(char *out, const char *word, size_t length, const char *text_end)
{
    if (length > SIMD_SIZE)
        return mempcpy(out, word, length);
    simd_block bytes = simd_load(word, text_end - word);
    return (char *)memcpy(out, &bytes, SIMD_SIZE) + length;
}

/* Sets the words, the letters and the length of the main title, of a form that has none. */
static void read_words(title_form *form, arena *arena, const char *folded, size_t main_bytes)
{
    const char *last = folded + strlen(folded);
    char *words = arena_reserve(arena, last - folded + SIMD_SIZE);
    char *letters = arena_reserve(arena, last - folded + SIMD_SIZE);
    form->words = words;
    form->letters = letters;
    size_t count = 0;
    for (const char *word = folded, *end; *word++; word = end) {
        end = simd_find(word, last, is_space);
        if (is_among_short_words(word, end - word, small_words, G_N_ELEMENTS(small_words)) ||
            !word_list_takes(++count, word))
            continue;
        words = copy_word(words, word - 1, end - word + 1, last);
        letters = copy_word(letters, word, end - word, last);
        if (end <= folded + main_bytes)
            form->main_length = letters - form->letters;
    }
    *words = *letters = '\0';
}

static void read_title(title_form *form, arena *arena, char *text)
{
    char *subtitle = text + main_title_bytes(text);
    char mark = *subtitle;
    g_autoptr(GString) folded = g_string_sized_new(strlen(text) + 3 * (size_t)SIMD_SIZE);
    *subtitle = '\0';
    fold_append(folded, text);
    size_t main_bytes = folded->len;
    *subtitle = mark;
    fold_append(folded, subtitle);
    read_words(form, arena, folded->str, main_bytes);
}

static const char *words_of_label(arena *arena, const char *text)
{
    g_autofree char *folded = fold(text);
    title_form form = {0};
    read_words(&form, arena, folded, 0);
    return form.words;
}

title_form partial_title_form_of(arena *arena, const char *title)
{
    char *plain = with_references_resolved(arena, title);
    title_notes_drop(plain);
    title_form form = {.labels = title_labels_take(arena, plain, words_of_label)};
    form.is_translation = title_labels_is_translation(plain);
    form.figures = find_figure_position(plain);
    char *text = arena_take(arena, signs_spell(plain));
    text = text ? text : plain;
    read_title(&form, arena, text);
    form.unread = text;
    return form;
}

void title_form_complete(title_form *form, arena *arena)
{
    if (!form->unread)
        return;
    form->lone = lone_letters_of(arena, g_steal_pointer(&form->unread));
    title_labels_complete(&form->labels, arena, words_of_label);
    form->is_latin = g_str_is_ascii(form->letters);
    g_autoptr(GString) designators = g_string_new(NULL);
    FOR_EACH_TOKEN (word, form->words)
        numerals_append_designators(designators, word);
    form->designators = arena_strdup(arena, designators->str);
}

title_form title_form_of(arena *arena, const char *title)
{
    title_form form = partial_title_form_of(arena, title);
    title_form_complete(&form, arena);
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

/* It leaves out the tests of compare_words() that need the designators, and those only rule titles
 * out. */
bool title_may_be_similar(const title_form *a, const title_form *b)
{
    size_t typos = MIN(strlen(a->letters) / LETTERS_PER_TYPO, MOST_TYPOS);
    return has_main_words(a, b) || has_main_words(b, a) || is_shortened(a, b) ||
           is_shortened(b, a) || word_list_is_within(a->words, b->words, OR_MISSPELT) ||
           word_list_is_within(b->words, a->words, OR_MISSPELT) ||
           edit_distance(a->letters, b->letters, typos) <= typos;
}

bool title_may_be_shortened(const title_form *a, const title_form *b)
{
    return g_str_equal(a->letters, b->letters) || is_shortened(a, b) || is_shortened(b, a);
}

bool title_differs_only_in_detail(const title_form *a, const title_form *b)
{
    return details_conflict(a, b, compare_words(a, b));
}
