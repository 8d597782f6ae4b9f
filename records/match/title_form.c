#include "records/match/title_form.h"

#include "base/distance.h"
#include "base/fold.h"
#include "base/text.h"
#include "records/match/numerals.h"

#include <string.h>

#define SMALL_WORDS "the a an and of on in for der die das ein eine und le la les l et el los il y"
#define KINDS_OF_CONTRIBUTION                                                                      \
    "abstract extended summary poster panel tutorial keynote invited demo demonstration"
#define SUBTITLE_MARKS ":;=(/：（—"

enum { LETTERS_PER_SLIP = 20, MOST_SLIPS = 4, WORDS_OF_A_PART = 2 };

static bool names_a_part(const char *note)
{
    g_autofree char *folded = fold(note);
    g_autoptr(GString) marks = g_string_new(NULL);
    FOR_EACH_TOKEN (word, folded)
        numerals_append_marks(marks, word);
    return marks->len > 0 && wording_count(folded) <= 2 * WORDS_OF_A_PART;
}

/* A note in brackets at the end, such as "[Chinese]", is the indexer's. Brackets around the whole
 * title say that it is supplied or translated. */
static void drop_note(char *text)
{
    for (char *open; (open = strrchr(text, '[')) && open > text;) {
        const char *close = strchr(open, ']');
        if (!close || close[1 + strspn(close + 1, " .")] || names_a_part(open))
            break;
        *open = '\0';
    }
}

/* Indexers add such as "(poster abstract)", each in their own words and place. */
static void blank_kind_of_contribution(char *title)
{
    for (char *open = title; (open = strchr(open, '(')); open++) {
        g_autofree char *first = g_strndup(open + 1, MIN(strcspn(open + 1, " ()"), 20));
        size_t length = strcspn(open + 1, "()") + 1;
        if (open[length] == ')' && text_is_one_of(first, KINDS_OF_CONTRIBUTION))
            memset(open, ' ', length + 1);
    }
}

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

/* C, C++ and C# differ only in what is otherwise punctuation. */
static char *with_signs_spelt(const char *title)
{
    if (!strpbrk(title, "&+#"))
        return g_strdup(title);
    g_autofree char *plain = text_resolve_references(title);
    GString *text = g_string_new(plain);
    g_string_replace(text, "++", " plusplus ", 0);
    g_string_replace(text, "C#", "C sharp ", 0);
    g_string_replace(text, "F#", "F sharp ", 0);
    return g_string_free(text, false);
}

title_form title_form_of(arena *arena, const char *title)
{
    g_autofree char *text = with_signs_spelt(title);
    drop_note(text);
    blank_kind_of_contribution(text);
    title_form form = {.words = wording_of(arena, text, SMALL_WORDS)};
    char *letters = arena_reserve(arena, strlen(form.words) + 1);
    size_t length = 0;
    for (const char *c = form.words; (letters[length] = *c); c++)
        length += *c != ' ';
    form.letters = letters;
    form.is_latin = g_str_is_ascii(letters);
    g_autoptr(GString) marks = g_string_new(NULL);
    FOR_EACH_TOKEN (word, form.words)
        numerals_append_marks(marks, word);
    form.marks = arena_strdup(arena, marks->str);

    char *subtitle = text + main_title_bytes(text);
    form.main_length = length;
    if (*subtitle) {
        *subtitle = '\0';
        const char *main = wording_of(arena, text, SMALL_WORDS);
        form.main_length = MIN(strlen(main) - wording_count(main), length);
    }
    return form;
}

static bool is_shortened(const title_form *part, const title_form *whole)
{
    return strlen(part->letters) == whole->main_length &&
           g_str_has_prefix(whole->letters, part->letters);
}

/* Whether `whole` goes on after `part` with a subtitle whose numbers name no part: they come too
 * late for that, or are the year of a meeting that has been named at length. */
static bool is_continued(const title_form *part, const title_form *whole)
{
    size_t length = strlen(part->words);
    if (!g_str_has_prefix(whole->words, part->words) || whole->words[length] != ' ')
        return false;
    g_autoptr(GString) marks = g_string_new(NULL);
    bool is_long = wording_count(part->words) >= UNMISTAKABLE_WORDS;
    int count = 0;
    FOR_EACH_TOKEN (word, whole->words + length)
        if (count++ < WORDS_OF_A_PART && !(is_long && strspn(word, DIGITS) == strlen("YYYY")))
            numerals_append_marks(marks, word);
    return marks->len == 0;
}

static bool has_main_words(const title_form *whole, const title_form *other)
{
    size_t letters = 0;
    FOR_EACH_TOKEN (word, other->words) {
        if (letters >= other->main_length)
            break;
        if (!wording_has(whole->words, word, AS_SPELT))
            return false;
        letters += fold_token_length(word);
    }
    return letters > 0;
}

title_likeness title_compare(const title_form *a, const title_form *b)
{
    if (!*a->letters || !*b->letters)
        return TITLES_DIFFER;
    bool same_marks = g_str_equal(a->marks, b->marks);
    if (g_str_equal(a->letters, b->letters))
        return TITLES_EQUAL;
    if (same_marks && (is_shortened(a, b) || is_shortened(b, a)))
        return TITLES_SHORTENED;

    /* One Chinese character is a word, and no slip. */
    size_t slips = a->is_latin ? MIN(strlen(a->letters) / LETTERS_PER_SLIP, MOST_SLIPS) : 0;
    if (same_marks && edit_distance(a->letters, b->letters, slips) <= slips)
        return TITLES_NEAR;
    if (same_marks && (wording_is_within(a->words, b->words, OR_MISSPELT) ||
                       wording_is_within(b->words, a->words, OR_MISSPELT)))
        return TITLES_CONTAINED;
    if (is_continued(a, b) || is_continued(b, a))
        return TITLES_CONTAINED;
    bool marks_fit = wording_is_within(a->marks, b->marks, AS_SPELT) ||
                     wording_is_within(b->marks, a->marks, AS_SPELT);
    return marks_fit && (has_main_words(a, b) || has_main_words(b, a)) ? TITLES_OVERLAP
                                                                       : TITLES_DIFFER;
}
