#include "records/openurl.h"

#include <string.h>

/* Servers refuse very long addresses, and the start of a title is enough to find it. */
enum { MAX_CHARACTERS = 200 };

typedef enum { BOOK = 1, CHAPTER = 2, JOURNAL = 4, ARTICLE = 8, THESIS = 16, EVERY = 31 } kinds;

static const struct {
    kinds kind;
    const char *format;
    const char *name;
} genres[] = {
    [GENRE_OTHER] = {BOOK, "book", "unknown"},
    [GENRE_BOOK] = {BOOK, "book", "book"},
    [GENRE_CHAPTER] = {CHAPTER, "book", "bookitem"},
    [GENRE_JOURNAL] = {JOURNAL, "journal", "journal"},
    [GENRE_ARTICLE] = {ARTICLE, "journal", "article"},
    [GENRE_THESIS] = {THESIS, "dissertation", "dissertation"},
};

static const struct {
    citation_part part;
    unsigned kinds;
    const char *key; /* up to where the value starts */
} keys[] = {
    {CITE_TITLE, BOOK, "rft.btitle="},
    {CITE_TITLE, JOURNAL, "rft.jtitle="},
    {CITE_TITLE, CHAPTER | ARTICLE, "rft.atitle="},
    {CITE_TITLE, THESIS, "rft.title="},
    {CITE_HOST, CHAPTER, "rft.btitle="},
    {CITE_HOST, ARTICLE, "rft.jtitle="},
    {CITE_LAST_NAME, EVERY, "rft.aulast="},
    {CITE_FIRST_NAME, EVERY, "rft.aufirst="},
    {CITE_AUTHOR, EVERY, "rft.au="},
    {CITE_BODY, EVERY & ~THESIS, "rft.aucorp="},
    /* A journal's first year would be taken for the year that the reader wants. */
    {CITE_DATE, EVERY & ~JOURNAL, "rft.date="},
    {CITE_PUBLISHER, BOOK | CHAPTER, "rft.pub="},
    {CITE_PLACE, BOOK | CHAPTER, "rft.place="},
    {CITE_EDITION, BOOK | CHAPTER, "rft.edition="},
    {CITE_SERIES, BOOK | CHAPTER, "rft.series="},
    {CITE_VOLUME, ARTICLE, "rft.volume="},
    {CITE_ISSUE, ARTICLE, "rft.issue="},
    {CITE_FIRST_PAGE, CHAPTER | ARTICLE, "rft.spage="},
    {CITE_LAST_PAGE, CHAPTER | ARTICLE, "rft.epage="},
    {CITE_INSTITUTION, THESIS, "rft.inst="},
    {CITE_DEGREE, THESIS, "rft.degree="},
    {CITE_ISBN, BOOK | CHAPTER | THESIS, "rft.isbn="},
    {CITE_ISSN, EVERY & ~THESIS, "rft.issn="},
    {CITE_DOI, EVERY, "rft_id=info%3Adoi%2F"},
    {CITE_OCLC, EVERY, "rft_id=info%3Aoclcnum%2F"},
    {CITE_LCCN, EVERY, "rft_id=info%3Alccn%2F"},
};

static void append(GString *link, const char *key, const char *value)
{
    g_string_append_c(link, '&');
    g_string_append(link, key);
    g_autofree char *start = g_utf8_strlen(value, -1) > MAX_CHARACTERS
                                 ? g_utf8_substring(value, 0, MAX_CHARACTERS)
                                 : NULL;
    g_string_append_uri_escaped(link, start ? start : value, NULL, false);
}

static const char *write_link(arena *arena, const citation *cited, const char *resolver)
{
    g_autoptr(GString) link = g_string_new(resolver);
    if (!g_str_has_suffix(resolver, "?") && !g_str_has_suffix(resolver, "&"))
        g_string_append_c(link, strchr(resolver, '?') ? '&' : '?');
    g_string_append(link, "url_ver=Z39.88-2004&ctx_ver=Z39.88-2004"
                          "&ctx_enc=info%3Aofi%2Fenc%3AUTF-8&rfr_id=info%3Asid%2Fsrugate");
    append(link, "rft_val_fmt=info%3Aofi%2Ffmt%3Akev%3Amtx%3A", genres[cited->genre].format);
    append(link, "rft.genre=", genres[cited->genre].name);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (cited->parts[keys[i].part] && keys[i].kinds & genres[cited->genre].kind)
            append(link, keys[i].key, cited->parts[keys[i].part]);
    return arena_strdup(arena, link->str);
}

const char *openurl_of(record *record, const char *resolver)
{
    citation cited = citation_of(record_marc(record));
    return write_link(record->arena, &cited, resolver);
}
