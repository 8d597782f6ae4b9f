#include "base/words/inflect.h"

#include "base/box_cache.h"
#include "base/words/dictionary.h"
#include "base/words/stem.h"

#include <string.h>

typedef struct {
    const char *word;
    query_language language;
    inflection_fn *take;
    void *context;
} inflector;

/* Returns NULL unless the word has that ending. The caller frees the result. */
static char *replace_ending(const char *word, const char *ending, const char *replacement)
{
    return g_str_has_suffix(word, ending)
               ? g_strdup_printf("%.*s%s", (int)(strlen(word) - strlen(ending)), word, replacement)
               : NULL;
}

/* ---- English ---- */

typedef struct {
    const char *plain;
    const char *inflected;
} ending_pair;

static const ending_pair regular_plurals[] = {{"y", "ies"}, {"s", "ses"},   {"x", "xes"},
                                              {"z", "zes"}, {"ch", "ches"}, {"sh", "shes"},
                                              {"o", "oes"}, {"", "s"}};

/* Snowball does not know these, so both words must be in the dictionary. */
static const ending_pair irregular_plurals[] = {
    {"man", "men"},      {"child", "children"}, {"foot", "feet"},    {"tooth", "teeth"},
    {"goose", "geese"},  {"mouse", "mice"},     {"louse", "lice"},   {"ife", "ives"},
    {"lf", "lves"},      {"leaf", "leaves"},    {"loaf", "loaves"},  {"thief", "thieves"},
    {"ysis", "yses"},    {"esis", "eses"},      {"nosis", "noses"},  {"crisis", "crises"},
    {"dex", "dices"},    {"dix", "dices"},      {"trix", "trices"},  {"tex", "tices"},
    {"rion", "ria"},     {"menon", "mena"},     {"terium", "teria"}, {"ulum", "ula"},
    {"randum", "randa"}, {"posium", "posia"},   {"ctrum", "ctra"},   {"tratum", "trata"},
    {"ulus", "uli"},     {"leus", "lei"},       {"fungus", "fungi"}, {"radius", "radii"},
    {"ula", "ulae"},     {"alga", "algae"},     {"larva", "larvae"}, {"bus", "buses"},
    {"gas", "gases"},    {"virus", "viruses"},  {"nsus", "nsuses"},  {"mpus", "mpuses"},
    {"atlas", "atlases"}};

static const ending_pair verb_forms[] = {
    {"e", "ed"}, {"e", "ing"}, {"y", "ied"}, {"", "ed"}, {"", "ing"}};

/* A word that the dictionary lacks, and that is shorter than this, is most often a name. */
enum { SHORTEST_UNKNOWN_NOUN = 7 };

static bool is_english(const char *word)
{
    return dictionary_has(DICTIONARY_ENGLISH, word, true);
}

static bool is_form_of(const char *word, const char *form)
{
    return form && strlen(form) >= SHORTEST_STEMMED && stem_is_same_in_english(word, form);
}

static void take_regular_plural(const inflector *self, const char *singular, bool is_likely)
{
    bool is_known = is_english(singular);
    for (size_t i = 0; i < G_N_ELEMENTS(regular_plurals); i++) {
        g_autofree char *plural =
            replace_ending(singular, regular_plurals[i].plain, regular_plurals[i].inflected);
        if (is_form_of(singular, plural))
            self->take(self->context, plural,
                       is_likely && (is_known ? is_english(plural)
                                              : strlen(singular) >= SHORTEST_UNKNOWN_NOUN));
    }
}

/* "United" is a form of "unite", and not of "unit". */
static bool takes_verb_endings(const char *word)
{
    g_autofree char *with_e = g_strconcat(word, "e", NULL);
    return !is_form_of(word, with_e) || !dictionary_has(DICTIONARY_ENGLISH, with_e, false);
}

static void take_verb_forms(const inflector *self, const char *plain)
{
    g_autofree char *doubled = g_strconcat(plain, plain + strlen(plain) - 1, NULL);
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(verb_forms) && takes_verb_endings(plain); i++) {
        const ending_pair *pair = &verb_forms[i / 2];
        g_autofree char *form =
            replace_ending(i % 2 ? doubled : plain, pair->plain, pair->inflected);
        if (is_form_of(plain, form) && is_english(form))
            self->take(self->context, form, false);
    }
}

static void take_singular(const inflector *self)
{
    bool is_known = is_english(self->word);
    for (size_t i = 0; i < G_N_ELEMENTS(regular_plurals); i++) {
        g_autofree char *singular =
            replace_ending(self->word, regular_plurals[i].inflected, regular_plurals[i].plain);
        if (!is_form_of(self->word, singular) || (is_known && !is_english(singular)))
            continue;
        self->take(self->context, singular, true);
        take_verb_forms(self, singular);
    }
}

static void take_plain_verb(const inflector *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(verb_forms); i++) {
        g_autofree char *plain =
            replace_ending(self->word, verb_forms[i].inflected, verb_forms[i].plain);
        size_t length = plain ? strlen(plain) : 0;
        if (length > 2 && plain[length - 1] == plain[length - 2] && !is_form_of(self->word, plain))
            plain[length - 1] = '\0';
        if (!is_form_of(self->word, plain) || !is_english(plain) || !takes_verb_endings(plain))
            continue;
        self->take(self->context, plain, false);
        take_regular_plural(self, plain, false);
        take_verb_forms(self, plain);
    }
}

static void take_irregular(const inflector *self, const char *ending, const char *replacement)
{
    g_autofree char *form = replace_ending(self->word, ending, replacement);
    if (form && dictionary_has(DICTIONARY_ENGLISH, form, false) && is_english(self->word))
        self->take(self->context, form, true);
}

static void inflect_english(const inflector *self)
{
    take_singular(self);
    take_regular_plural(self, self->word, true);
    for (size_t i = 0; i < G_N_ELEMENTS(irregular_plurals); i++) {
        take_irregular(self, irregular_plurals[i].plain, irregular_plurals[i].inflected);
        take_irregular(self, irregular_plurals[i].inflected, irregular_plurals[i].plain);
    }
    take_plain_verb(self);
    take_verb_forms(self, self->word);
}

/* ---- Czech ----
 *
 * Hunspell can tell a form's headword, but cannot list a headword's forms. So each ending is tried
 * on each base, and a form is kept if it has one of the word's headwords. */

/* The commonest come first. */
static const char *const noun_endings[] = {"y",   "u",  "a",  "e",   "ě",   "",    "i",   "í",
                                           "ů",   "o",  "em", "ou",  "ovi", "ech", "ách", "ích",
                                           "ové", "ům", "ám", "ami", "emi", "ím",  NULL};
static const char *const adjective_endings[] = {"é",   "á",   "ý",   "í",   "ých", "ích",
                                                "ého", "ího", "ém",  "ím",  "ou",  "ým",
                                                "ému", "ímu", "ými", "ími", NULL};

/* How the end of a base changes in some cases: Čapek and Čapka, Praha and Praze, dům and domu. */
static const ending_pair base_changes[] = {
    {"ek", "k"}, {"ec", "c"},  {"en", "n"},  {"eň", "n"},  {"el", "l"},  {"ev", "v"},
    {"k", "ek"}, {"k", "c"},   {"h", "z"},   {"ch", "š"},  {"r", "ř"},   {"um", ""},
    {"us", ""},  {"ům", "om"}, {"ůl", "ol"}, {"ůh", "oh"}, {"ůz", "oz"}, {"ň", "n"}};

enum { MOST_HEADWORDS = 4 };

static void add_base(GPtrArray *bases, char *base)
{
    if (base && *base && !g_ptr_array_find_with_equal_func(bases, base, g_str_equal, NULL))
        g_ptr_array_add(bases, base);
    else
        g_free(base);
}

static void add_bases(GPtrArray *bases, const char *headword)
{
    const char *last = g_utf8_prev_char(headword + strlen(headword));
    g_autofree char *base = g_strndup(headword, strstr("aeěioyíý", last) ? (size_t)(last - headword)
                                                                         : strlen(headword));
    add_base(bases, g_strdup(base));
    for (size_t i = 0; i < G_N_ELEMENTS(base_changes); i++)
        add_base(bases, replace_ending(base, base_changes[i].plain, base_changes[i].inflected));
}

static bool shares_headword(const char *form, GStrv headwords)
{
    g_auto(GStrv) own = dictionary_headwords(DICTIONARY_CZECH, form);
    for (char **each = own; *each; each++)
        if (g_strv_contains((const char **)headwords, *each))
            return true;
    return false;
}

static void try_endings(GStrvBuilder *forms, GStrv headwords, const GPtrArray *bases,
                        const char *const *endings)
{
    for (; *endings; endings++) {
        for (guint i = 0; i < bases->len; i++) {
            g_autofree char *form = g_strconcat(bases->pdata[i], *endings, NULL);
            if (shares_headword(form, headwords))
                g_strv_builder_add(forms, form);
        }
    }
}

static GStrv list_czech_forms(const char *word)
{
    g_auto(GStrv) headwords = dictionary_headwords(DICTIONARY_CZECH, word);
    g_autoptr(GStrvBuilder) forms = g_strv_builder_new();
    g_autoptr(GPtrArray) nouns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) adjectives = g_ptr_array_new_with_free_func(g_free);
    for (char **each = headwords; *each && each < headwords + MOST_HEADWORDS; each++) {
        if (g_utf8_strlen(*each, -1) < SHORTEST_STEMMED)
            continue;
        g_strv_builder_add(forms, *each);
        bool is_adjective = g_str_has_suffix(*each, "ý") || g_str_has_suffix(*each, "í");
        add_bases(is_adjective ? adjectives : nouns, *each);
    }
    try_endings(forms, headwords, adjectives, adjective_endings);
    try_endings(forms, headwords, nouns, noun_endings);
    return g_strv_builder_end(forms);
}

static void inflect_czech(const inflector *self)
{
    g_auto(GStrv) forms = list_czech_forms(self->word);
    /* The name "Handa" must not find every book on hands. */
    for (char **form = forms; *form; form++)
        if (self->language == QUERY_SURELY_CZECH ||
            !dictionary_has(DICTIONARY_ENGLISH, *form, false))
            self->take(self->context, *form, true);
}

/* ---- Either language ---- */

static bool has_inflections(const char *word)
{
    glong length = g_utf8_strlen(word, -1);
    return length >= SHORTEST_STEMMED && length <= LONGEST_STEMMED &&
           g_unichar_get_script(g_utf8_get_char(word)) == G_UNICODE_SCRIPT_LATIN;
}

static bool is_only_czech(const char *word)
{
    return has_inflections(word) && !is_english(word) &&
           dictionary_has(DICTIONARY_CZECH, word, true);
}

query_language inflect_language_of(const char *const *words, size_t count)
{
    query_language found = QUERY_ENGLISH;
    for (size_t i = 0; i < count; i++)
        if (is_only_czech(words[i]))
            found = MAX(found, g_str_is_ascii(words[i]) ? QUERY_MAYBE_CZECH : QUERY_SURELY_CZECH);
    for (size_t i = 0; i < count && found == QUERY_MAYBE_CZECH; i++)
        if (is_english(words[i]) && !dictionary_has(DICTIONARY_CZECH, words[i], true))
            found = QUERY_ENGLISH;
    return found;
}

/* A form is listed after "+" if it is likely, and otherwise after "-". */
static void list_form(void *list, const char *form, bool is_likely)
{
    g_string_append_c(g_string_append(g_string_append_c(list, is_likely ? '+' : '-'), form), '\0');
}

static text_box *list_forms(const char *word, query_language language)
{
    g_autoptr(GString) list = g_string_new(NULL);
    const inflector self = {word, language, list_form, list};
    if (g_str_is_ascii(word) && (language == QUERY_ENGLISH || !is_only_czech(word)))
        inflect_english(&self);
    if (language != QUERY_ENGLISH)
        inflect_czech(&self);
    return text_box_of(list);
}

static void *new_cache(void *unused)
{
    (void)unused;
    return box_cache_new((size_t)2 * 1024 * 1024);
}

/* A Czech word takes milliseconds, and is asked for again by each store, so forms are cached. */
void inflect(const char *word, query_language language, inflection_fn *take, void *context)
{
    if (!has_inflections(word))
        return;
    static GOnce made = G_ONCE_INIT;
    box_cache *cache = g_once(&made, new_cache, NULL);
    g_autofree char *key = g_strconcat((char[]){(char)('0' + language), '\0'}, word, NULL);
    g_autoptr(text_box) forms = box_cache_get(cache, key);
    if (!forms)
        box_cache_put(cache, key, forms = list_forms(word, language));
    for (const char *form = forms; *form; form += strlen(form) + 1)
        take(context, form + 1, *form == '+');
}
