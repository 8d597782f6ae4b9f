#include "base/text/edit_distance.h"

#include "base/simd.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

size_t typos_allowed(const char *word)
{
    glong length = g_utf8_strlen(word, -1);
    return length < 3 ? 0 : length <= 5 ? 1 : 2;
}

double typo_likelihood(size_t typos)
{
    /* So a correction with one more typo must have this many times the hits. */
    enum { ODDS_OF_TYPO = 200 };
    return typos == 0 ? 1 : typo_likelihood(typos - 1) / ODDS_OF_TYPO;
}

/* The small letters of Latin, Greek, Cyrillic, Armenian, Hebrew, Arabic and Georgian. */
static const struct {
    gunichar first;
    gunichar last;
} alphabets[] = {{'a', 'z'},     {0x3B1, 0x3C9}, {0x430, 0x45F},  {0x561, 0x586},
                 {0x5D0, 0x5EA}, {0x621, 0x64A}, {0x10D0, 0x10F0}};

/* The caller frees the letters. */
static char *alphabet_of(const char *word, const char *further)
{
    GString *letters = g_string_new(further);
    gunichar known = 0;
    for (; *word && !known; word = g_utf8_next_char(word)) {
        gunichar letter = g_utf8_get_char(word);
        for (size_t i = 0; i < G_N_ELEMENTS(alphabets); i++)
            if (letter >= alphabets[i].first && letter <= alphabets[i].last)
                for (known = alphabets[i].first; known <= alphabets[i].last; known++)
                    g_string_append_unichar(letters, known);
    }
    return g_string_free(letters, false);
}

typedef struct {
    const char *word;
    GString *text;
    typo_fn *take;
    void *context;
} typo_lister;

/* Gives the word up to `at`, then `length` bytes of `middle`, and then `rest`. */
static void give(const typo_lister *self, const char *at, const char *middle, gssize length,
                 const char *rest)
{
    g_string_append_len(g_string_truncate(self->text, 0), self->word, at - self->word);
    g_string_append(g_string_append_len(self->text, middle, length), rest);
    self->take(self->context, self->text->str);
}

static void give_typos_at(const typo_lister *self, const char *at, const char *alphabet)
{
    const char *next = *at ? g_utf8_next_char(at) : at;
    for (const char *letter = alphabet; *letter; letter = g_utf8_next_char(letter)) {
        give(self, at, letter, g_utf8_next_char(letter) - letter, at);
        give(self, at, letter, g_utf8_next_char(letter) - letter, next);
    }
    give(self, at, "", 0, next);
    if (*next) {
        const char *after = g_utf8_next_char(next);
        g_autofree char *rest = g_strdup_printf("%.*s%s", (int)(next - at), at, after);
        give(self, at, next, after - next, rest);
    }
}

void for_each_typo(const char *word, size_t letters, const char *further, typo_fn *take,
                   void *context)
{
    g_autofree char *alphabet = alphabet_of(word, further);
    g_autoptr(GString) text = g_string_new(NULL);
    size_t places = MIN(letters, (size_t)g_utf8_strlen(word, -1) + 1);
    for (size_t i = 0; i < places; i++)
        give_typos_at(&(typo_lister){word, text, take, context},
                      g_utf8_offset_to_pointer(word, (glong)i), alphabet);
}

static size_t count_characters(const char *text)
{
    const char *end = text + strlen(text);
    const char *rest = simd_find(text, end, simd_not_ascii);
    return rest - text + g_utf8_strlen(rest, -1);
}

size_t edit_distance(const char *one, const char *other, size_t most)
{
    size_t rows = count_characters(one);
    size_t columns = count_characters(other);
    if (MAX(rows, columns) - MIN(rows, columns) > most)
        return most + 1;
    g_autofree gunichar *a = g_utf8_to_ucs4_fast(one, -1, NULL);
    g_autofree gunichar *b = g_utf8_to_ucs4_fast(other, -1, NULL);

    /* Only the last three rows of the usual table are kept, and only the cells within `most` of the
     * diagonal are worked out. */
    g_autofree size_t *cells = g_new0(size_t, 3 * (columns + 2));
    size_t *row = cells;
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 1; i <= rows; i++) {
        const size_t *above = row;
        const size_t *two_above = cells + (i + 1) % 3 * (columns + 2);
        size_t first = i > most ? i - most : 1;
        size_t last = MIN(columns, i + most);
        row = cells + i % 3 * (columns + 2);
        row[last + 1] = most + 1;
        size_t best = row[first - 1] = first == 1 ? i : most + 1;
        for (size_t j = first; j <= last; j++) {
            row[j] = MIN(above[j - 1] + (a[i - 1] != b[j - 1]), MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = MIN(row[j], two_above[j - 2] + 1);
            best = MIN(best, row[j]);
        }
        if (best > most)
            return most + 1;
    }
    return MIN(row[columns], most + 1);
}
