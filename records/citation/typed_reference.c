#include "records/citation/typed_reference.h"

#include "base/text/regex.h"
#include "base/text/text.h"

#include <string.h>

enum { LONGEST_REFERENCE = 1000 };

#define YEAR "(?<date>(?:1[5-9]|20)\\d\\d)(?!\\d)"
#define SURNAME "(?<aulast>(?:\\p{Ll}{2,3} ){0,2}\\p{Lu}[\\pL'’-]+(?: \\p{Lu}[\\pL'’-]+)?)"
#define ISSUE "(?: ?\\((?<issue>[^()]{1,12})\\))?"
#define PAGES "(?<pages>\\pL?\\d+(?:-\\pL?\\d+)?)"

/* A reference may still have its number in the list. */
#define LIST_NUMBER "^(?:\\[\\d+\\] ?|\\d+\\. )?+"

/* How each style begins, up to the title. */
#define GBT_START LIST_NUMBER "(?<aulast>[^.,]{2,40})[^.]*+\\. ?"
#define APA_START                                                                                  \
    LIST_NUMBER SURNAME ", \\p{Lu}\\.[^()]*+(?:\\(Eds?\\.\\)\\. )?\\(" YEAR "[^()]*+\\)\\. "
#define ISO_START                                                                                  \
    LIST_NUMBER SURNAME ", \\p{Lu}[^.]*+\\.(?:(?:[ -]|[,;] [^.]{1,40}? )?\\p{Lu}\\.)*+ "

/* The first that matches is used. Each needs an author, a title and a year, with the style's own
 * punctuation, so that a mere title is not taken apart. */
static const char *const styles[] = {
    GBT_START "(?<atitle>[^\\[]+)\\[J(?:/OL)?\\]\\. ?(?<jtitle>[^,]+), ?" YEAR
              "(?:, ?(?<volume>\\d+))?,?" ISSUE "(?: ?: ?" PAGES ")?",
    GBT_START "(?<title>[^\\[]+)\\[[MD](?:/OL)?\\]\\..*?, ?" YEAR,
    LIST_NUMBER
    "(?<aulast>\\p{Han}{2,6})[^《]{0,40}[:,] ?《(?<title>[^》]+)》[^《]*[社局店馆館][^《\\d]*" YEAR,
    APA_START "(?<atitle>.+?)(?:\\.|(?<=[?!])) (?<jtitle>[^.?!]+?), (?<volume>\\d+)" ISSUE
              "(?:, " PAGES "|\\.)",
    APA_START "(?<title>[^.]+?)(?: \\([^()]*\\))?\\.(?! In )(?: |$)",
    LIST_NUMBER SURNAME
    " \\p{Lu}{1,3}(?:, [^.]+)?\\. (?<atitle>.+?)(?:\\.|(?<=[?!])) (?<jtitle>[^.?!]+)\\. " YEAR
    "[^;]{0,12}; ?(?<volume>\\d+)" ISSUE ": ?" PAGES,
    ISO_START
    "(?<atitle>.+?)\\. (?<jtitle>[^.\\[]+?)(?: \\[online\\])?[.,] " YEAR
    ", (?:(?:roč|[Vv]ol)\\. )?(?<volume>\\d+)(?: ?\\(|, (?:č|[Nn]o)\\. )(?<issue>[\\d/-]+)"
    "\\)?(?:, (?:(?:s|pp?)\\. )?" PAGES ")?",
    ISO_START "(?!.*\\bIn:? )(?<title>[^\"“„.][^.]*+)\\. [^:]++: [^:]+?, \\[?" YEAR,
};

static const char *const keys[] = {"aulast", "date",   "title", "atitle",
                                   "jtitle", "volume", "issue", "pages"};

static void add_value(GHashTable *values, const char *key, const char *text)
{
    if (text && *text)
        g_hash_table_insert(values, (char *)key, (char *)text);
}

static GHashTable *values_of_match(arena *arena, const GMatchInfo *match, const char *text)
{
    GHashTable *values = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *value = g_match_info_fetch_named(match, keys[i]);
        add_value(values, keys[i], value ? text_squeeze(arena, value) : NULL);
    }
    add_value(values, "pmid", text_find(arena, "\\bPMID:? ?(\\d+)", text));
    /* The ISBN in an article's reference is that of a book which it reviews. */
    bool is_article = g_hash_table_contains(values, "atitle");
    add_value(values, is_article ? "issn" : "isbn",
              text_find(arena, is_article ? "\\bISSN(.*)" : "\\bISBN(.*)", text));
    return values;
}

GHashTable *typed_reference_read(arena *arena, const char *text)
{
    if (!text || strlen(text) > LONGEST_REFERENCE || !strpbrk(text, DIGITS))
        return NULL;
    static GRegex *compiled[G_N_ELEMENTS(styles)];
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex_once(&compiled[i], styles[i], 0), text, 0, &match))
            return values_of_match(arena, match, text);
    }
    return NULL;
}
