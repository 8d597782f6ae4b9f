#include "base/text/language.h"

#include <glib.h>
#include <string.h>
#include <unicode/uldnames.h>
#include <unicode/uloc.h>

/* ICU gives the terminology codes. These are the languages whose bibliographic code differs. */
static const struct {
    const char *terminology;
    const char *bibliographic;
} exceptions[] = {
    {"bod", "tib"}, {"ces", "cze"}, {"cym", "wel"}, {"deu", "ger"}, {"ell", "gre"},
    {"eus", "baq"}, {"fas", "per"}, {"fra", "fre"}, {"hye", "arm"}, {"isl", "ice"},
    {"kat", "geo"}, {"mkd", "mac"}, {"mri", "mao"}, {"msa", "may"}, {"mya", "bur"},
    {"nld", "dut"}, {"ron", "rum"}, {"slk", "slo"}, {"sqi", "alb"}, {"zho", "chi"},
};

static const struct {
    const char *code;
    const char *name;
} marc_names[] = {
    {"ang", "English, Old (ca. 450-1100)"},
    {"ben", "Bengali"},
    {"enm", "English, Middle (1100-1500)"},
    {"frm", "French, Middle (ca. 1300-1600)"},
    {"fro", "French, Old (ca. 842-1300)"},
    {"fry", "Frisian"},
    {"gmh", "German, Middle High (ca. 1050-1500)"},
    {"grc", "Greek, Ancient (to 1453)"},
    {"gre", "Greek, Modern (1453-)"},
    {"mao", "Maori"},
    {"nno", "Norwegian (Nynorsk)"},
    {"nob", "Norwegian (Bokmål)"},
    {"oci", "Occitan (post-1500)"},
    {"ori", "Oriya"},
    {"ota", "Turkish, Ottoman"},
    {"pan", "Panjabi"},
    {"pus", "Pushto"},
    {"roh", "Raeto-Romance"},
    {"sin", "Sinhalese"},
    {"uig", "Uighur"},
};

const char *language_marc_name(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(marc_names); i++)
        if (g_str_equal(code, marc_names[i].code))
            return marc_names[i].name;
    return NULL;
}

const char *language_terminology_code(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(exceptions); i++)
        if (g_str_equal(code, exceptions[i].bibliographic))
            return exceptions[i].terminology;
    return code;
}

/* Gives "" if there is no such language. */
static const char *find_marc_code(const char *text, size_t length)
{
    g_autofree char *language = g_ascii_strdown(text, (gssize)length);
    const char *code = uloc_getISO3Language(language);
    for (size_t i = 0; i < G_N_ELEMENTS(exceptions); i++)
        if (g_str_equal(code, exceptions[i].terminology) ||
            g_str_equal(language, exceptions[i].bibliographic))
            return exceptions[i].bibliographic;
    return code;
}

/* ICU goes through its whole list for each code, so its answers are kept. */
const char *language_marc_code(const char *text)
{
    enum { LETTERS = 1 + 26 };
    static const char *known[LETTERS * LETTERS * LETTERS];
    size_t length = 0;
    size_t index = 0;
    for (; length < 3 && g_ascii_isalpha(text[length]); length++)
        index = index * LETTERS + (text[length] | ' ') - 'a' + 1;
    if (length < 2 || !strchr("-_", text[length]))
        return NULL;
    const char *code = g_atomic_pointer_get(&known[index]);
    if (!code) {
        code = find_marc_code(text, length);
        g_atomic_pointer_set(&known[index], code);
    }
    return *code ? code : NULL;
}

const char *language_tag(const char *code)
{
    code = code ? language_marc_code(code) : NULL;
    char tag[ULOC_LANG_CAPACITY] = "";
    uloc_getLanguage(code ? language_terminology_code(code) : "und", tag, sizeof tag,
                     &(UErrorCode){U_ZERO_ERROR});
    return strlen(tag) == 2 ? g_intern_string(tag) : NULL;
}

char *language_name(const char *code, const char *in)
{
    UChar name[ULOC_FULLNAME_CAPACITY];
    UErrorCode status = U_ZERO_ERROR;
    const char *tag = language_tag(code);
    int32_t length =
        uloc_getDisplayLanguage(tag ? tag : code, in, name, G_N_ELEMENTS(name), &status);
    return U_SUCCESS(status) && status != U_USING_DEFAULT_WARNING && length > 0
               ? g_utf16_to_utf8(name, length, NULL, NULL, NULL)
               : NULL;
}

char *language_own_name(const char *tag)
{
    UChar name[ULOC_FULLNAME_CAPACITY];
    UErrorCode status = U_ZERO_ERROR;
    UDisplayContext style[] = {UDISPCTX_DIALECT_NAMES, UDISPCTX_CAPITALIZATION_FOR_UI_LIST_OR_MENU};
    ULocaleDisplayNames *names = uldn_openForContext(tag, style, G_N_ELEMENTS(style), &status);
    int32_t length = uldn_localeDisplayName(names, tag, name, G_N_ELEMENTS(name), &status);
    uldn_close(names);
    return U_SUCCESS(status) ? g_utf16_to_utf8(name, length, NULL, NULL, NULL) : g_strdup(tag);
}

size_t language_negotiate(const char *accepted, const char *const *tags, size_t count)
{
    enum { LONGEST_HEADER = 300 };
    char best[ULOC_FULLNAME_CAPACITY] = "";
    UErrorCode status = U_ZERO_ERROR;
    if (!*accepted || strlen(accepted) > LONGEST_HEADER)
        return 0;
    UEnumeration *offered = uenum_openCharStringsEnumeration(tags, (int32_t)count, &status);
    uloc_acceptLanguageFromHTTP(best, sizeof best - 1, &(UAcceptResult){0}, accepted, offered,
                                &status);
    uenum_close(offered);
    g_strdelimit(best, "_", '-');
    while (--count > 0 && g_ascii_strcasecmp(best, tags[count]) != 0)
        ;
    return count;
}

static void *list_names(void *unused)
{
    (void)unused;
    GHashTable *codes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *code = uloc_getISOLanguages(); *code; code++) {
        for (int i = 0; i < 2 && strlen(*code) == 2; i++) {
            g_autofree char *name = language_name(*code, i ? *code : "en");
            if (name)
                g_hash_table_insert(codes, g_utf8_strdown(name, -1), (char *)*code);
        }
    }
    return codes;
}

static const char *code_for_name(const char *text)
{
    static GOnce names = G_ONCE_INIT;
    g_autofree char *name = g_utf8_strdown(text, -1);
    return g_hash_table_lookup(g_once(&names, list_names, NULL), name);
}

const char *language_marc_code_of(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(marc_names); i++)
        if (g_ascii_strcasecmp(text, marc_names[i].name) == 0)
            return marc_names[i].code;
    return language_marc_code(code_for_name(text) ? code_for_name(text) : text);
}

char *language_tag_of(const char *text)
{
    if (!g_regex_match_simple("^[a-z]{2,3}([-_][a-z0-9]{2,8}){0,3}\\z", text, G_REGEX_CASELESS, 0))
        return g_strdup(code_for_name(text));
    const char *language = language_tag(text) ? language_tag(text) : language_marc_code(text);
    g_autofree char *whole =
        language ? g_strconcat(language, text + strcspn(text, "-_"), NULL) : NULL;
    char tag[ULOC_FULLNAME_CAPACITY] = "";
    if (whole)
        uloc_toLanguageTag(whole, tag, sizeof tag - 1, false, &(UErrorCode){U_ZERO_ERROR});
    return whole ? g_strdup(tag) : NULL;
}

bool language_is_romanised(const char *tag, const char *text)
{
    char full[ULOC_FULLNAME_CAPACITY] = "";
    uloc_addLikelySubtags(tag, full, sizeof full - 1, &(UErrorCode){U_ZERO_ERROR});
    while (*text && !g_unichar_isalpha(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return !strstr(full, "_Latn") &&
           g_unichar_get_script(g_utf8_get_char(text)) == G_UNICODE_SCRIPT_LATIN;
}
