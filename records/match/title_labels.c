#include "records/match/title_labels.h"

#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/match/word_list.h"

#include <unicode/uloc.h>
#include <unicode/ustring.h>

#define INDEXERS_WORDS                                                                             \
    " review letter editorial news interview abstract article classical corrected process "        \
    "citation epub ahead print sic et al"

/* General material designations, in English, French, German, Czech and Spanish. */
#define MEDIA_WORDS                                                                                \
    " text electronic online internet resource computer file ebook sound recording "               \
    "videorecording motion picture microform microfiche microfilm printed music cartographic "     \
    "material graphic manuscript kit filmstrip slide transparency realia "                         \
    "texte imprime imprimee musique ressource electronique enregistrement sonore video "           \
    "microforme "                                                                                  \
    "elektronische tontrager bildtontrager musikdruck mikroform "                                  \
    "elektronicky zdroj zvukovy zaznam videozaznam hudebnina "                                     \
    "texto impreso recurso electronico grabacion sonora videograbacion"

/* Indexes use these names of languages, for which ICU has other names. */
#define OTHER_LANGUAGES " farsi flemish serbo slovene"

enum { MOST_LABEL_WORDS = 3, MOST_LABELS = 8, LANGUAGE_SIZE = 64 };

/* The optional words are indexers' words, media, and the English names of languages. */
static void *list_optional_words(void *unused)
{
    (void)unused;
    GString *words = g_string_new(INDEXERS_WORDS MEDIA_WORDS OTHER_LANGUAGES);
    for (const char *const *code = uloc_getISOLanguages(); *code; code++) {
        if (strlen(*code) != strlen("en"))
            continue;
        UChar wide[LANGUAGE_SIZE];
        char name[LANGUAGE_SIZE];
        UErrorCode status = U_ZERO_ERROR;
        int length = uloc_getDisplayLanguage(*code, "en", wide, LANGUAGE_SIZE, &status);
        u_strToUTF8(name, sizeof name, NULL, wide, length, &status);
        g_autofree char *folded = U_SUCCESS(status) ? fold(name) : NULL;
        if (folded && word_list_count(folded) == 1)
            g_string_append(words, folded);
    }
    return g_string_free(words, false);
}

static bool is_optional(const char *words)
{
    static GOnce optional = G_ONCE_INIT;
    return word_list_is_within(words, g_once(&optional, list_optional_words, NULL), AS_SPELT);
}

/* A year such as "[1991]", or a longer text such as "[das Buch zum Film]", is a date or a subtitle
 * that one cataloguer supplied and another may not have. */
static bool is_required_label(const char *words)
{
    bool is_year = strlen(words) == strlen(" YYYY") && strspn(words + 1, DIGITS) == strlen("YYYY");
    return !is_year && word_list_count(words) <= MOST_LABEL_WORDS;
}

/* If the first `length` bytes of the title end with a note in these brackets, returns its opening
 * bracket. Otherwise returns NULL. */
static char *find_last_note(char *title, size_t length, const char *brackets)
{
    while (length > 0 && strchr(" .", title[length - 1]))
        length--;
    if (length == 0 || title[length - 1] != brackets[1])
        return NULL;
    for (long depth = 0; length-- > 0;) {
        depth += (title[length] == brackets[1]) - (title[length] == brackets[0]);
        if (depth == 0)
            return title + length;
    }
    return NULL;
}

static const char *join(arena *arena, const char *a, const char *b)
{
    return *b ? arena_printf(arena, "%s%s", a, b) : a;
}

title_labels title_labels_take(arena *arena, char *title, label_words_fn *words_of)
{
    title_labels labels = {"", "", NULL};
    size_t end = strlen(title);
    char *open;
    for (int i = 0; i < MOST_LABELS && (open = find_last_note(title, end, "[]")) && open > title;
         i++) {
        const char *note = arena_strndup(arena, open, title + end - open);
        const char *words = words_of(arena, note);
        if (!word_list_is_within(words, INDEXERS_WORDS, AS_SPELT))
            labels.all = join(arena, words, labels.all);
        if (!is_optional(words) && is_required_label(word_list_of(arena, note, "")))
            labels.required = join(arena, words, labels.required);
        if (is_optional(words) && !title[end])
            *open = '\0';
        end = open - title;
    }
    open = find_last_note(title, end, "()");
    if (open && open > title)
        labels.unread = arena_strndup(arena, open, title + end - open);
    return labels;
}

void title_labels_complete(title_labels *labels, arena *arena, label_words_fn *words_of)
{
    if (labels->unread)
        labels->all = join(arena, words_of(arena, g_steal_pointer(&labels->unread)), labels->all);
}

/* Whether a word of `wanted` is neither among a title's labels nor among its words. */
static bool lacks(const title_labels *labels, const char *words, const char *wanted)
{
    FOR_EACH_TOKEN (word, wanted)
        if (!word_list_has(labels->all, word, OR_ABBREVIATED) &&
            !word_list_has(words, word, OR_MISSPELT))
            return true;
    return false;
}

bool title_labels_conflict(const title_labels *a, const char *words_of_a, const title_labels *b,
                           const char *words_of_b)
{
    return lacks(a, words_of_a, b->required) || lacks(b, words_of_b, a->required) ||
           (lacks(a, words_of_a, b->all) && lacks(b, words_of_b, a->all));
}

bool title_labels_is_translation(const char *title)
{
    return *title == '[' && find_last_note((char *)title, strlen(title), "[]") == title;
}
