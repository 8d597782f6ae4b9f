#include "records/thesaurus/finding.h"

#include "base/text/edit_distance.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/thesaurus/data.h"

enum { MOST_SUGGESTED_FROM = 5000, LONGEST_TYPED = 500 };

/* Gives the position of the first word in the index that is not less than this one. */
static guint first_from(const thesaurus *self, const char *word)
{
    guint low = 0;
    for (guint high = self->words->len; low < high;) {
        guint middle = (low + high) / 2;
        if (strcmp(g_array_index(self->words, label_word, middle).word, word) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_all(const char *form, char **words)
{
    while (*words && strstr(form, *words))
        words++;
    return !*words;
}

/* Each word keeps the space before it, so that it matches only at the start of another. */
static char **split_before_spaces(const char *folded)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (size_t length; *folded; folded += length) {
        length = 1 + strcspn(folded + 1, " ");
        g_autofree char *word = g_strndup(folded, length);
        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

/* It returns whether it wants more. */
typedef bool label_fn(void *context, const label_word *label);

/* The first pass gives the labels that begin with the typed text, and the second all that fit. */
static void for_each_fitting(const thesaurus *self, const char *typed, size_t most_tried,
                             label_fn *take, void *context)
{
    g_autofree char *start = g_strndup(typed, text_cut(typed, strlen(typed), LONGEST_TYPED));
    g_autofree char *folded = fold(start);
    g_auto(GStrv) words = split_before_spaces(folded);
    const char *longest = "";
    for (char **word = words; *word; word++)
        longest = strlen(*word) > strlen(longest) ? *word : longest;
    for (int pass = 0; pass < 2 && *longest; pass++) {
        const char *key = pass == 0 ? folded : longest;
        guint first = first_from(self, key);
        for (guint i = first; i < self->words->len && i - first < most_tried; i++) {
            const label_word *each = &g_array_index(self->words, label_word, i);
            if (!g_str_has_prefix(each->word, key))
                break;
            if ((pass == 0 ? each->word == each->folded : has_all(each->folded, words)) &&
                !take(context, each))
                return;
        }
    }
}

typedef struct {
    const thesaurus *thesaurus;
    size_t most;
    bool only_names;
    GPtrArray *labels;
    GArray *headings;
    GHashTable *seen;
} found_headings;

static bool take_label(void *context, const label_word *label)
{
    found_headings *self = context;
    if (self->labels->len < self->most &&
        (heading_at(self->thesaurus, label->heading)->is_name || !self->only_names) &&
        !g_ptr_array_find_with_equal_func(self->labels, label->preferred, g_str_equal, NULL))
        g_ptr_array_add(self->labels, (char *)label->preferred);
    return self->labels->len < self->most;
}

void thesaurus_suggest(const thesaurus *thesaurus, const char *typed, bool only_names, size_t most,
                       GPtrArray *labels)
{
    for_each_fitting(thesaurus, typed, MOST_SUGGESTED_FROM, take_label,
                     &(found_headings){thesaurus, most, only_names, .labels = labels});
}

static bool take_heading(void *context, const label_word *label)
{
    found_headings *self = context;
    if (heading_at(self->thesaurus, label->heading)->is_listed &&
        g_hash_table_add(self->seen, GUINT_TO_POINTER(label->heading)))
        g_array_append_val(self->headings, label->heading);
    return self->headings->len < self->most;
}

GArray *thesaurus_find(const thesaurus *thesaurus, const char *typed, size_t most)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    found_headings found = {thesaurus, most, .seen = seen,
                            .headings = g_array_new(false, false, sizeof(heading_number))};
    for_each_fitting(thesaurus, typed, G_MAXSIZE, take_heading, &found);
    return found.headings;
}

/* Up to a third of the letters may be wrong. Failing that, the text may be a part of a label. */
const char *thesaurus_nearest(const thesaurus *thesaurus, const char *text)
{
    g_autofree char *folded = fold(text);
    size_t fewest = (size_t)g_utf8_strlen(folded, LONGEST_TYPED) / 3 + 1;
    const char *nearest = NULL;
    for (guint i = 0; i < thesaurus->words->len && fewest > 0; i++) {
        const label_word *each = &g_array_index(thesaurus->words, label_word, i);
        if (each->word != each->folded || !heading_at(thesaurus, each->heading)->is_listed)
            continue;
        size_t typos = edit_distance(folded, each->folded, fewest - 1);
        nearest = typos < fewest ? each->preferred : nearest;
        fewest = MIN(fewest, typos);
    }
    g_autoptr(GArray) longer = thesaurus_find(thesaurus, text, 1);
    return nearest || longer->len == 0
               ? nearest
               : thesaurus_best_text(thesaurus, g_array_index(longer, heading_number, 0),
                                     TEXT_PREFERRED, "")
                     ->text;
}
