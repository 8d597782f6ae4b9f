#include "records/citation/openurl_values.h"

#include "base/text/date.h"
#include "base/text/identifier.h"
#include "base/text/text.h"

#include <string.h>

typedef struct {
    arena *arena;
    openurl_value_fn *look_up;
    void *context;
    citation cited;
} reader;

static const struct {
    citation_part part;
    const char *keys;
} plain_keys[] = {
    {CITE_SHORT_HOST, "stitle"},
    {CITE_LAST_NAME, "aulast"},
    {CITE_FIRST_NAME, "aufirst"},
    {CITE_INITIALS, "auinit"},
    {CITE_AUTHOR, "au creator"},
    {CITE_BODY, "aucorp"},
    {CITE_PUBLISHER, "pub publisher"},
    {CITE_PLACE, "place"},
    {CITE_EDITION, "edition"},
    {CITE_SERIES, "series"},
    {CITE_VOLUME, "volume"},
    {CITE_PART, "part"},
    {CITE_ISSUE, "issue"},
    {CITE_FIRST_PAGE, "spage"},
    {CITE_LAST_PAGE, "epage"},
    {CITE_PAGES, "pages"},
    {CITE_ARTICLE_NUMBER, "artnum"},
    {CITE_SEASON, "ssn"},
    {CITE_QUARTER, "quarter"},
    {CITE_INSTITUTION, "inst"},
    {CITE_DEGREE, "degree"},
    {CITE_CODEN, "coden"},
    {CITE_SICI, "sici"},
    {CITE_BICI, "bici"},
    {CITE_PRIVATE, "pid rft_dat"},
};

/* By what an identifier starts with. The shape is of the rest, unless it keeps its start. */
static const struct {
    citation_part part;
    const char *key;
    const char *starts;
    const char *shape;
} identifiers[] = {
    {CITE_DOI, "doi", "info:doi/|doi: *|https?://(?:dx\\.)?doi\\.org/",
     "10\\.\\d+(?:\\.\\d+)*/\\S.*"},
    {CITE_PMID, "pmid",
     "info:pmid/|pmid: "
     "*|https?://(?:pubmed\\.ncbi\\.nlm\\.nih\\.gov|www\\.ncbi\\.nlm\\.nih\\.gov/pubmed)/",
     "\\d{1,10}"},
    {CITE_BIBCODE, "bibcode", "info:bibcode/|bibcode:", "\\S+"},
    {CITE_OAI, "oai", "info:oai/|oai:(?=oai:)|(?=oai:)", "\\S{5,}"},
    {CITE_URN, "urn", "(?:https?://\\S+?/)?(?=urn:nbn:)", "urn:nbn:\\S+"},
    {CITE_OCLC, "oclcnum", "info:oclcnum/(?:oc[mn]|on)?0*", "\\d+"},
    {CITE_LCCN, "lccn", "info:lccn/", "[a-z]*[\\d -]+"},
};

static const struct {
    const char *names;
    citation_genre genre;
} genres[] = {
    {"article preprint issue news journalarticle newspaperarticle magazinearticle", GENRE_ARTICLE},
    {"journal serial periodical", GENRE_JOURNAL},
    {"bookitem chapter booksection bookchapter", GENRE_CHAPTER},
    {"book report conference ebook", GENRE_BOOK},
    {"dissertation thesis dissertationstheses", GENRE_THESIS},
};

/* All the values of the first of the keys that has any. With "rft." it comes before one without. */
static const char *values_of(const reader *self, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    const char *found = NULL;
    for (char **name = names; *name && !found; name++) {
        found = self->look_up(self->context, arena_printf(self->arena, "rft.%s", *name));
        found = found ? found : self->look_up(self->context, *name);
    }
    return found;
}

static const char *value_of(const reader *self, const char *keys)
{
    const char *all = values_of(self, keys);
    const char *first = all ? arena_strndup(self->arena, all, strcspn(all, "\n")) : NULL;
    return first && !text_is_one_of(first, "n/a null undefined") ? first : NULL;
}

static void set(reader *self, citation_part part, const char *text)
{
    if (!self->cited.parts[part] && text && *text)
        self->cited.parts[part] = text;
}

/* With ASCII for full-width figures and for dashes. */
static const char *narrow(const reader *self, const char *text)
{
    if (!text || g_str_is_ascii(text))
        return text;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
    for (const char *c = plain; *c; c = g_utf8_next_char(c))
        g_string_append_unichar(out,
                                g_unichar_type(g_utf8_get_char(c)) == G_UNICODE_DASH_PUNCTUATION
                                    ? '-'
                                    : g_utf8_get_char(c));
    return arena_strdup(self->arena, out->str);
}

static void set_number(reader *self, citation_part part, identifier_kind kind, const char *text)
{
    text = narrow(self, text);
    const char *found =
        text_find(self->arena,
                  kind == IDENTIFIER_ISSN
                      ? "(?<![\\d-])(\\d{4}[- ]?\\d{3}[\\dX])(?![\\d-])"
                      : "(?<![\\d-])(97[89](?:[- ]?\\d){10}|\\d(?:-?\\d){8}-?[\\dX])(?!\\d)",
                  text);
    if (found)
        set(self, part,
            identifier_read(self->arena, kind,
                            g_strdelimit(arena_strdup(self->arena, found), " ", '-'))
                .value);
}

static void read_identifiers(reader *self)
{
    static const char *const keys[] = {"rft_id", "id", "identifier"};
    const char *all = "";
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        all = values_of(self, keys[i])
                  ? arena_printf(self->arena, "%s\n%s", all, values_of(self, keys[i]))
                  : all;
    for (size_t i = 0; i < G_N_ELEMENTS(identifiers); i++) {
        const char *own = value_of(self, identifiers[i].key);
        const char *optional = identifiers[i].part == CITE_DOI ? "?" : "";
        set(self, identifiers[i].part,
            text_find(self->arena,
                      arena_printf(self->arena, "^(?:%s)%s(%s)/?$", identifiers[i].starts, optional,
                                   identifiers[i].shape),
                      *all ? all : NULL));
        set(self, identifiers[i].part,
            own ? text_find(self->arena,
                            arena_printf(self->arena, "^(?:%s)?(%s)$", identifiers[i].starts,
                                         identifiers[i].shape),
                            own)
                : NULL);
    }
    const char *oai = self->cited.parts[CITE_OAI];
    self->cited.parts[CITE_OAI] =
        oai && !text_after(oai, "oai:") ? arena_printf(self->arena, "oai:%s", oai) : oai;
    set_number(self, CITE_ISSN, IDENTIFIER_ISSN, values_of(self, "issn"));
    set_number(self, CITE_EISSN, IDENTIFIER_ISSN, values_of(self, "eissn"));
    set_number(self, CITE_ISBN, IDENTIFIER_ISBN, values_of(self, "isbn eisbn"));
    set_number(self, CITE_ISSN, IDENTIFIER_ISSN,
               *all ? text_find(self->arena, "^(?:urn:|info:)?issn[:/ ](.*)", all) : NULL);
    set_number(self, CITE_ISBN, IDENTIFIER_ISBN,
               *all ? text_find(self->arena, "^(?:urn:|info:)?isbn[:/ ](.*)", all) : NULL);
    set_number(self, CITE_ISBN, IDENTIFIER_ISBN,
               text_find(self->arena, "^(97[89][\\d-]{10,14})$", all));
    /* The print and the online number may stand in one value. */
    set_number(
        self, CITE_EISSN, IDENTIFIER_ISSN,
        text_find(self->arena, "[\\dX][;,\\s]+(\\d{4}-?\\d{3}[\\dX])", values_of(self, "issn")));
}

/* As much of YYYY-MM-DD as it gives. */
static void set_date(reader *self, const char *text)
{
    text = narrow(self, text);
    const char *digits = text_find(self->arena, "^([12]\\d{3}(?:\\d\\d){1,2})$", text);
    if (digits)
        text = arena_printf(self->arena, "%.4s-%.2s-%s", digits, digits + 4, digits + 6);
    date_span span;
    if (text && date_find(text, &span))
        set(self, CITE_DATE, date_write(self->arena, span));
}

/* Such as 0002-8231(199412)45:10<737:TIODIM>2.3.TX;2-M. */
static void read_sici(reader *self)
{
    const char *sici = self->cited.parts[CITE_SICI];
    set_number(self, CITE_ISSN, IDENTIFIER_ISSN,
               text_find(self->arena, "^(\\d{4}-\\d{3}[\\dX])\\(", sici));
    set_date(self, text_find(self->arena, "^[\\dX-]{9}\\((\\d+)", sici));
    set(self, CITE_VOLUME, text_find(self->arena, "^[\\dX-]{9}\\([^)]*\\)(\\w+)", sici));
    set(self, CITE_ISSUE, text_find(self->arena, "^[\\dX-]{9}\\([^)]*\\)\\w+:([\\w/]+)", sici));
    set(self, CITE_FIRST_PAGE, text_find(self->arena, "^[^<]*<(\\w+)", sici));
}

static void read_names(reader *self)
{
    const char **parts = self->cited.parts;
    const char *first = value_of(self, "auinit1");
    const char *middle = value_of(self, "auinitm");
    set(self, CITE_INITIALS,
        first ? arena_printf(self->arena, "%s%s", first, middle ? middle : "") : NULL);
    /* A whole name may stand for the last, and a list for the whole. */
    const char *whole = parts[CITE_LAST_NAME] ? parts[CITE_LAST_NAME] : parts[CITE_AUTHOR];
    if (text_find(self->arena, "^([^,;]+),", whole)) {
        set(self, CITE_FIRST_NAME, text_find(self->arena, "^[^,;]+, *([^;]+)", whole));
        parts[CITE_LAST_NAME] = text_find(self->arena, "^([^,;]+),", whole);
    }
    const char *given = parts[CITE_FIRST_NAME] ? parts[CITE_FIRST_NAME] : parts[CITE_INITIALS];
    /* Some senders give the first author in parts, and only the others whole. */
    if (parts[CITE_LAST_NAME] &&
        !(parts[CITE_AUTHOR] && strstr(parts[CITE_AUTHOR], parts[CITE_LAST_NAME])))
        parts[CITE_AUTHOR] = arena_printf(self->arena, "%s%s%s", parts[CITE_LAST_NAME],
                                          given ? ", " : "", given ? given : "");
}

static citation_genre stated_genre(const reader *self)
{
    const char *stated = value_of(self, "genre type");
    g_autoptr(GString) letters = g_string_new(NULL);
    for (; stated && *stated; stated++)
        if (g_ascii_isalpha(*stated))
            g_string_append_c(letters, *stated);
    for (size_t i = 0; i < G_N_ELEMENTS(genres); i++)
        if (text_is_one_of(letters->str, genres[i].names))
            return genres[i].genre;
    return GENRE_OTHER;
}

static citation_genre find_genre(const reader *self)
{
    const char *const *parts = self->cited.parts;
    const char *format = text_find(self->arena, "mtx:(\\w+)", value_of(self, "rft_val_fmt"));
    citation_genre stated = stated_genre(self);
    bool has_own_title = value_of(self, "atitle");
    bool is_serial = parts[CITE_ISSN] || parts[CITE_EISSN] || parts[CITE_CODEN] ||
                     value_of(self, "jtitle stitle");
    if (stated == GENRE_THESIS || g_strcmp0(format, "dissertation") == 0)
        return GENRE_THESIS;
    /* Some say "article" of a conference paper, and "book" or "journal" of the whole that holds
     * one. */
    if (has_own_title && (stated == GENRE_CHAPTER || (parts[CITE_ISBN] && !is_serial) ||
                          (stated == GENRE_BOOK && value_of(self, "btitle title jtitle")) ||
                          (!is_serial && !stated && value_of(self, "btitle"))))
        return stated == GENRE_BOOK &&
                       g_strcmp0(value_of(self, "atitle"), value_of(self, "btitle title")) == 0
                   ? GENRE_BOOK
               : stated == GENRE_BOOK && is_serial && !parts[CITE_ISBN] ? GENRE_ARTICLE
                                                                        : GENRE_CHAPTER;
    if (stated == GENRE_JOURNAL && has_own_title)
        return GENRE_ARTICLE;
    if (stated)
        return stated;
    bool is_placed = parts[CITE_VOLUME] || parts[CITE_ISSUE] || parts[CITE_FIRST_PAGE] ||
                     (parts[CITE_DATE] && g_strcmp0(format, "dc") != 0);
    if (has_own_title || parts[CITE_PMID] || parts[CITE_BIBCODE])
        return GENRE_ARTICLE;
    if (parts[CITE_ISBN] || value_of(self, "btitle"))
        return g_strcmp0(value_of(self, "genre"), "unknown") == 0 ? GENRE_OTHER : GENRE_BOOK;
    if (is_serial || g_strcmp0(format, "journal") == 0)
        return is_placed ? GENRE_ARTICLE : GENRE_JOURNAL;
    return parts[CITE_VOLUME] && parts[CITE_FIRST_PAGE] ? GENRE_ARTICLE : GENRE_OTHER;
}

static void read_titles(reader *self)
{
    citation_genre genre = self->cited.genre;
    bool is_serial = genre == GENRE_JOURNAL || genre == GENRE_ARTICLE;
    const char *whole = value_of(self, is_serial ? "jtitle title btitle" : "btitle title jtitle");
    const char *own = value_of(self, "atitle");
    if (!citation_is_part(&self->cited)) {
        set(self, CITE_TITLE, whole ? whole : own);
        return;
    }
    /* In the dc format, `title` is the item's own. */
    bool is_dc = text_find(self->arena, "mtx:(dc)", value_of(self, "rft_val_fmt")) && !own;
    set(self, CITE_TITLE, is_dc ? value_of(self, "title") : own);
    set(self, CITE_HOST, is_dc ? value_of(self, "jtitle btitle source") : whole);
}

citation citation_from_values(arena *arena, openurl_value_fn *look_up, void *context)
{
    reader self = {arena, look_up, context, {0}};
    for (size_t i = 0; i < G_N_ELEMENTS(plain_keys); i++)
        set(&self, plain_keys[i].part, value_of(&self, plain_keys[i].keys));
    set(&self, CITE_SENDER, text_find(arena, "^(?:info:sid/)*(.+)", value_of(&self, "rfr_id sid")));
    read_identifiers(&self);
    set_date(&self, value_of(&self, "date"));
    set_date(&self, value_of(&self, "year chron"));
    read_sici(&self);
    set(&self, CITE_FIRST_PAGE,
        text_find(arena, "^(?:pp?\\. *)?(\\w*\\d+)", self.cited.parts[CITE_PAGES]));
    set(&self, CITE_LAST_PAGE,
        text_find(arena, "^[^-–]+[-–] *(\\w*\\d+)", self.cited.parts[CITE_PAGES]));
    read_names(&self);
    self.cited.genre = find_genre(&self);
    read_titles(&self);
    return self.cited;
}
