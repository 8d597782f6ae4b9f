#include "records/citation/openurl.h"

#include "base/append.h"
#include "base/text/form.h"

typedef enum { BOOK = 1, CHAPTER = 2, JOURNAL = 4, ARTICLE = 8, THESIS = 16, EVERY = 31 } genre_bit;

static const struct {
    genre_bit bit;
    const char *format;
    const char *name;
    const char *name_in_0_1;
} genres[] = {
    [GENRE_OTHER] = {BOOK, "book", "unknown", NULL},
    [GENRE_BOOK] = {BOOK, "book", "book", "book"},
    [GENRE_CHAPTER] = {CHAPTER, "book", "bookitem", "bookitem"},
    [GENRE_JOURNAL] = {JOURNAL, "journal", "journal", "journal"},
    [GENRE_ARTICLE] = {ARTICLE, "journal", "article", "article"},
    [GENRE_THESIS] = {THESIS, "dissertation", "dissertation", "book"},
};

typedef struct {
    citation_part part;
    unsigned genre_bits; /* The genres whose links have this key. */
    const char *name;
    const char *key; /* What a Z39.88-2004 link has before the value, or NULL to leave it out. */
    /* What an OpenURL 0.1 link has before the value, or NULL to leave it out. */
    const char *key_in_0_1;
} link_key;

#define IN_BOTH(name) name, "rft." name "=", name "="
#define IN_1_0(name) name, "rft." name "=", NULL
#define INFO(name) "rft_id=info%3A" name "%2F"

static const link_key keys[] = {
    {CITE_TITLE, BOOK, "btitle", "rft.btitle=", "title="},
    {CITE_TITLE, JOURNAL, "jtitle", "rft.jtitle=", "title="},
    {CITE_TITLE, CHAPTER | ARTICLE, IN_BOTH("atitle")},
    {CITE_TITLE, THESIS, IN_BOTH("title")},
    {CITE_HOST, CHAPTER, "btitle", "rft.btitle=", "title="},
    {CITE_HOST, ARTICLE, "jtitle", "rft.jtitle=", "title="},
    {CITE_SHORT_HOST, JOURNAL | ARTICLE, IN_BOTH("stitle")},
    {CITE_LAST_NAME, EVERY, IN_BOTH("aulast")},
    {CITE_FIRST_NAME, EVERY, IN_BOTH("aufirst")},
    {CITE_INITIALS, EVERY, IN_BOTH("auinit")},
    {CITE_AUTHOR, EVERY, IN_1_0("au")},
    {CITE_BODY, EVERY & ~THESIS, IN_1_0("aucorp")},
    /* A journal's first year would be taken for the year that the reader wants. */
    {CITE_DATE, EVERY & ~JOURNAL, IN_BOTH("date")},
    {CITE_SEASON, ARTICLE, IN_BOTH("ssn")},
    {CITE_QUARTER, ARTICLE, IN_BOTH("quarter")},
    {CITE_PUBLISHER, BOOK | CHAPTER, IN_1_0("pub")},
    {CITE_PLACE, BOOK | CHAPTER, IN_1_0("place")},
    {CITE_EDITION, BOOK | CHAPTER, IN_1_0("edition")},
    {CITE_SERIES, BOOK | CHAPTER, IN_1_0("series")},
    {CITE_VOLUME, EVERY, IN_BOTH("volume")},
    {CITE_PART, ARTICLE, IN_BOTH("part")},
    {CITE_ISSUE, EVERY, IN_BOTH("issue")},
    {CITE_FIRST_PAGE, EVERY, IN_BOTH("spage")},
    {CITE_LAST_PAGE, EVERY, IN_BOTH("epage")},
    {CITE_PAGES, EVERY, IN_BOTH("pages")},
    {CITE_ARTICLE_NUMBER, ARTICLE, IN_BOTH("artnum")},
    {CITE_INSTITUTION, THESIS, IN_1_0("inst")},
    {CITE_DEGREE, THESIS, IN_1_0("degree")},
    {CITE_ISBN, BOOK | CHAPTER | THESIS, IN_BOTH("isbn")},
    {CITE_ISSN, EVERY & ~THESIS, IN_BOTH("issn")},
    {CITE_EISSN, EVERY & ~THESIS, IN_BOTH("eissn")},
    {CITE_CODEN, JOURNAL | ARTICLE, IN_BOTH("coden")},
    {CITE_SICI, ARTICLE, IN_BOTH("sici")},
    {CITE_BICI, BOOK | CHAPTER, IN_BOTH("bici")},
    {CITE_DOI, EVERY, "doi", INFO("doi"), "id=doi%3A"},
    {CITE_PMID, EVERY, "pmid", INFO("pmid"), "id=pmid%3A"},
    {CITE_BIBCODE, EVERY, "bibcode", INFO("bibcode"), "id=bibcode%3A"},
    {CITE_OAI, EVERY, "oai", "rft_id=", "id="},
    {CITE_URN, EVERY, "urn", "rft_id=", NULL},
    {CITE_ADDRESS, EVERY, "address", "rft_id=", NULL},
    {CITE_OCLC, EVERY, "oclcnum", INFO("oclcnum"), NULL},
    {CITE_LCCN, EVERY, "lccn", INFO("lccn"), NULL},
    {CITE_SENDER, EVERY, "sid", NULL, NULL},
    {CITE_PRIVATE, EVERY, "pid", NULL, NULL},
};

const char *const openurl_keys[] = {
    "genre",  "atitle", "title",   "jtitle", "btitle",  "stitle", "aulast",  "aufirst", "auinit",
    "au",     "aucorp", "date",    "ssn",    "quarter", "pub",    "place",   "edition", "series",
    "volume", "part",   "issue",   "spage",  "epage",   "pages",  "artnum",  "inst",    "degree",
    "isbn",   "issn",   "eissn",   "coden",  "sici",    "bici",   "doi",     "pmid",    "bibcode",
    "oai",    "urn",    "oclcnum", "lccn",   "sid",     "pid",    "address", NULL};

const char *openurl_value(const citation *cited, const char *key)
{
    if (g_str_equal(key, "genre"))
        return genres[cited->genre].name;
    if (g_str_equal(key, "title"))
        return cited->parts[citation_is_part(cited) ? CITE_HOST : CITE_TITLE];
    for (const link_key *each = keys; each < keys + G_N_ELEMENTS(keys); each++) {
        bool is_title = each->part == CITE_TITLE || each->part == CITE_HOST;
        if (g_str_equal(key, each->name) &&
            (!is_title || each->genre_bits & genres[cited->genre].bit))
            return cited->parts[each->part];
    }
    return NULL;
}

static void append(GString *link, const char *key, const char *value)
{
    if (!key || !value)
        return;
    size_t length = strlen(value);
    if (length > LONGEST_CITED && g_utf8_strlen(value, -1) > LONGEST_CITED)
        length = g_utf8_offset_to_pointer(value, LONGEST_CITED) - value;
    append_byte(link, '&');
    append_text(link, key);
    form_append_encoded(link, value, length);
}

static void append_context(GString *link, const citation *cited, bool is_0_1)
{
    if (is_0_1) {
        g_string_append(link, "sid=srugate%3Asearch");
        append(link, "genre=", genres[cited->genre].name_in_0_1);
        /* OpenURL 0.1 has no key for a whole name, so one that cannot be split is the last name. */
        append(link, "aulast=", cited->parts[CITE_LAST_NAME] ? NULL : cited->parts[CITE_AUTHOR]);
    } else {
        g_string_append(link, "url_ver=Z39.88-2004&ctx_ver=Z39.88-2004&ctx_enc=info%3Aofi%2Fenc%"
                              "3AUTF-8&rfr_id=info%3Asid%2Fsrugate");
        append(link, "rft_val_fmt=info%3Aofi%2Ffmt%3Akev%3Amtx%3A", genres[cited->genre].format);
        append(link, "rft.genre=", genres[cited->genre].name);
    }
    for (const link_key *each = keys; each < keys + G_N_ELEMENTS(keys); each++)
        if (cited->parts[each->part] && each->genre_bits & genres[cited->genre].bit)
            append(link, is_0_1 ? each->key_in_0_1 : each->key, cited->parts[each->part]);
}

const char *openurl_context(arena *arena, const citation *cited)
{
    g_autoptr(GString) context = g_string_new(NULL);
    append_context(context, cited, false);
    return arena_strdup(arena, context->str);
}

static GString *write_link(const citation *cited, link_resolver resolver)
{
    GString *link = g_string_append(g_string_sized_new(1000), resolver.url);
    if (!g_str_has_suffix(resolver.url, "?") && !g_str_has_suffix(resolver.url, "&"))
        g_string_append_c(link, strchr(resolver.url, '?') ? '&' : '?');
    append_context(link, cited, resolver.is_0_1);
    return link;
}

const char *openurl_for(arena *arena, const citation *cited, link_resolver resolver)
{
    g_autoptr(GString) link = write_link(cited, resolver);
    return arena_strdup(arena, link->str);
}

const char *openurl_of(record *record, const citation *cited, const char *source,
                       link_resolver resolver)
{
    if (record_kind_of(record) != KIND_BIBLIOGRAPHIC)
        return NULL;
    citation own = cited ? *cited : citation_of(record_marc(record));
    g_autoptr(GString) link = write_link(&own, resolver);
    const char *id = resolver.is_own && source ? record_id(record) : NULL;
    if (id) {
        g_autofree char *name = g_strconcat(OPENURL_RECORD_PREFIX, source, ":", id, NULL);
        append(link, resolver.is_0_1 ? "pid=" : "rft_dat=", name);
    }
    return arena_strdup(record->arena, link->str);
}
