#include "records/citation/openurl_values.h"

#include "base/text/date_parser.h"
#include "base/text/identifier.h"
#include "base/text/text.h"
#include "base/text/web_address.h"
#include "records/citation/openurl.h"
#include "records/citation/typed_doi.h"
#include "records/citation/typed_reference.h"

#include <string.h>

typedef struct {
    arena *arena;
    openurl_value_fn *look_up;
    void *context;
    citation cited;
    const char *used_keys; /* Titles that have turned out to be identifiers, with spaces between. */
    GHashTable
        *reference; /* The values of a whole reference that was pasted as a title; or NULL. */
} openurl_interpreter;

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

#define PAGE_CAPTION "(?:pp?|s|str)\\. *|第"

/* A full stop, or the rest of an address. */
#define AFTER_IDENTIFIER "(?:[/.]?|/?[?#]\\S*)$"

/* `prefixes` is an expression for what may stand before an identifier, such as "info:doi/". `shape`
 * is an expression for the identifier itself. */
static const struct {
    citation_part part;
    const char *key;
    const char *prefixes;
    const char *shape;
} identifiers[] = {
    {CITE_PMID, "pmid",
     "info:pmid/|(?:pmid|pubmed(?: ?id)?)[:# ]*|"
     "(?:https?://)?(?:pubmed\\.ncbi\\.nlm\\.nih\\.gov|(?:www\\.)?ncbi\\.nlm\\.nih\\.gov/pubmed)/",
     "\\d{1,10}"},
    {CITE_BIBCODE, "bibcode", "info:bibcode/|bibcode:", "\\S+"},
    {CITE_OAI, "oai", "info:oai/|oai:(?=oai:)|(?=oai:)", "\\S{5,}"},
    {CITE_URN, "urn", "(?:https?://\\S+?/)?(?=urn:nbn:)", "urn:nbn:\\S+"},
    {CITE_OCLC, "oclcnum",
     "(?:info:oclcnum/|\\(ocolc\\)|oclc[:# "
     "]*|(?:https?://)?\\w+\\.worldcat\\.org/oclc/)(?:oc[mn]|on)?0*|oc[mn]0*",
     "\\d+"},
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

/* Returns all the values of the first of the keys that has any. "rft.title" is tried before
 * "title". */
static const char *values_of(const openurl_interpreter *self, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    const char *found = NULL;
    for (char **name = names; *name && !found; name++) {
        found = self->reference ? g_hash_table_lookup(self->reference, *name) : NULL;
        if (found || text_is_one_of(*name, self->used_keys))
            continue;
        found = self->look_up(self->context, arena_printf(self->arena, "rft.%s", *name));
        found = found ? found : self->look_up(self->context, *name);
    }
    return found;
}

static const char *value_of(const openurl_interpreter *self, const char *keys)
{
    const char *all = values_of(self, keys);
    const char *first = all ? arena_strndup(self->arena, all, strcspn(all, "\n")) : NULL;
    return first && !text_is_one_of(first, "n/a null undefined") ? first : NULL;
}

static void set(openurl_interpreter *self, citation_part part, const char *text)
{
    if (!self->cited.parts[part] && text && *text)
        self->cited.parts[part] = text;
}

/* Replaces full-width figures and all kinds of dash with ASCII. */
static const char *as_ascii_digits(const openurl_interpreter *self, const char *text)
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

static void set_number(openurl_interpreter *self, citation_part part, identifier_kind kind,
                       const char *text)
{
    text = as_ascii_digits(self, text);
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

/* Reads the identifiers that say what they are, as "PMID 11515146" does, one to a line. Returns
 * whether there is any. */
static bool read_labelled(openurl_interpreter *self, const char *lines)
{
    bool has_any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(identifiers) && lines && *lines; i++) {
        const char *found = text_find(self->arena,
                                      arena_printf(self->arena, "^(?:%s)((?>%s))" AFTER_IDENTIFIER,
                                                   identifiers[i].prefixes, identifiers[i].shape),
                                      lines);
        set(self, identifiers[i].part, found);
        has_any |= found != NULL;
    }
    return has_any;
}

/* A program's info:doi/ is taken as it stands, since a few DOIs do end in a full stop. */
static void read_doi(openurl_interpreter *self, const char *ids)
{
    arena *arena = self->arena;
    set(self, CITE_DOI, text_find(arena, "^info:doi/(10\\.\\d+(?:\\.\\d+)*/\\S.*)$", ids));
    set(self, CITE_DOI,
        typed_doi_find(arena,
                       text_find(arena, "^((?=10\\.|(?:info:|urn:)?doi|http).*10\\.\\d.*)", ids)));
    set(self, CITE_DOI, typed_doi_find(arena, as_ascii_digits(self, value_of(self, "doi"))));
}

/* An address such as https://doi.org/10.1086/422081 has been read as the identifier in it. */
static bool read_address(openurl_interpreter *self, const char *lines)
{
    const char *const *parts = self->cited.parts;
    const char *address = text_find(self->arena, "^(https?://\\S+)$", lines);
    if (address && !parts[CITE_DOI] && !parts[CITE_PMID] && !parts[CITE_URN] && !parts[CITE_OCLC])
        set(self, CITE_ADDRESS, arena_take(self->arena, web_address_resolve(NULL, address)));
    return address && parts[CITE_ADDRESS];
}

static void read_identifiers(openurl_interpreter *self)
{
    static const char *const keys[] = {"rft_id", "id", "identifier"};
    const char *all = "";
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        all = values_of(self, keys[i])
                  ? arena_printf(self->arena, "%s\n%s", all, values_of(self, keys[i]))
                  : all;
    read_doi(self, *all ? all : NULL);
    read_labelled(self, all);
    for (size_t i = 0; i < G_N_ELEMENTS(identifiers); i++) {
        const char *own = as_ascii_digits(self, value_of(self, identifiers[i].key));
        set(self, identifiers[i].part,
            own ? text_find(self->arena,
                            arena_printf(self->arena, "^(?:%s)?((?>%s))" AFTER_IDENTIFIER,
                                         identifiers[i].prefixes, identifiers[i].shape),
                            own)
                : NULL);
    }
    read_address(self, *all ? all : NULL);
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
    /* The ISSNs of the print and the online edition may stand in one value. */
    set_number(
        self, CITE_EISSN, IDENTIFIER_ISSN,
        text_find(self->arena, "[\\dX][;,\\s]+(\\d{4}-?\\d{3}[\\dX])", values_of(self, "issn")));
}

/* People paste an identifier into any box of the form. Returns whether the text is nothing else. */
static bool read_pasted(openurl_interpreter *self, const char *text)
{
    if (!text || strlen(text) > LONGEST_PASTED)
        return false;
    if (!strpbrk(text, DIGITS))
        return read_address(self, text);
    text = as_ascii_digits(self, text);
    const char *doi = typed_doi_find(self->arena, text);
    /* A title may have "10.5/12" in it, but a DOI's prefix has four digits or more. */
    if (doi && strcspn(doi, "/") >= strlen("10.1000")) {
        set(self, CITE_DOI, doi);
        return text_matches("^(?:doi\\W*)?\\S+$", text);
    }
    identifier number = identifier_recognise(self->arena, text);
    if ((number.kind == IDENTIFIER_ISBN || number.kind == IDENTIFIER_ISSN) &&
        text_matches("^(?:is[bs]n\\S* *)?[\\d -]{8,}x?\\.?$", text) &&
        !text_matches("^(?:1[5-9]|20)\\d\\d-(?:1[5-9]|20)\\d\\d$", text)) {
        set(self, number.kind == IDENTIFIER_ISBN ? CITE_ISBN : CITE_ISSN, number.value);
        return true;
    }
    if (read_labelled(self, text) || read_address(self, text))
        return true;
    /* A reference in any style may end in its identifier. */
    set(self, CITE_PMID, text_find(self->arena, "\\. PMID:? ?(\\d{1,10})\\b", text));
    if (!value_of(self, "atitle jtitle"))
        set_number(self, CITE_ISBN, IDENTIFIER_ISBN, text_find(self->arena, "[.,] ISBN(.*)", text));
    return false;
}

static void read_pasted_identifiers(openurl_interpreter *self)
{
    read_pasted(self, self->cited.parts[CITE_DOI] ? NULL : value_of(self, "doi"));
    read_pasted(self, self->cited.parts[CITE_PMID] ? NULL : value_of(self, "pmid"));
    static const char *const titles[] = {"atitle", "title"};
    for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
        if (read_pasted(self, value_of(self, titles[i])))
            self->used_keys = arena_printf(self->arena, "%s %s", titles[i], self->used_keys);
}

/* A title that comes with nothing else may be a whole reference. */
static void read_pasted_reference(openurl_interpreter *self)
{
    const char *key = value_of(self, "atitle") ? "atitle" : "title";
    if (value_of(self, "aulast au creator aucorp date year jtitle btitle pid rft_dat") ||
        (value_of(self, "atitle") && value_of(self, "title")))
        return;
    const char *text = as_ascii_digits(self, value_of(self, key));
    self->reference = typed_reference_read(self->arena, text);
    if (!self->reference)
        return;
    self->used_keys = key;
    const char *doi = typed_doi_find(self->arena, text);
    if (doi)
        g_hash_table_insert(self->reference, "doi", (char *)doi);
}

/* People type "roč. 45" and "pp. 437-450", and a provider's address needs the bare numbers. */
static void read_numbers(openurl_interpreter *self)
{
    const char **parts = self->cited.parts;
    const char *pages =
        as_ascii_digits(self, parts[parts[CITE_FIRST_PAGE] ? CITE_FIRST_PAGE : CITE_PAGES]);
    const char *first = text_find(
        self->arena,
        parts[CITE_FIRST_PAGE] ? "^(?:" PAGE_CAPTION ")?([a-z]?\\d+)(?: *- *[a-z]?\\d+)?[页頁]?$"
                               : "^(?:" PAGE_CAPTION ")?(\\w*\\d+)",
        pages);
    parts[CITE_FIRST_PAGE] = first ? first : parts[CITE_FIRST_PAGE];
    set(self, CITE_LAST_PAGE, text_find(self->arena, "^[^-–]+[-–] *(\\w*\\d+)", parts[CITE_PAGES]));
    set(self, CITE_LAST_PAGE, first ? text_find(self->arena, "- *([a-z]?\\d+)", pages) : NULL);
    static const citation_part numbered[] = {CITE_VOLUME, CITE_ISSUE};
    for (size_t i = 0; i < G_N_ELEMENTS(numbered); i++) {
        const char *number = text_find(
            self->arena, "^(?:vol|volume|no|issue|roč|ročník|č|číslo|第)?[. ]*(\\d+) ?[卷期]?$",
            as_ascii_digits(self, parts[numbered[i]]));
        parts[numbered[i]] = number ? number : parts[numbered[i]];
    }
}

/* The date is kept as YYYY, YYYY-MM or YYYY-MM-DD. */
static void set_date(openurl_interpreter *self, const char *text)
{
    text = as_ascii_digits(self, text);
    const char *digits = text_find(self->arena, "^([12]\\d{3}(?:\\d\\d){1,2})$", text);
    if (digits)
        text = arena_printf(self->arena, "%.4s-%.2s-%s", digits, digits + 4, digits + 6);
    date_span span;
    bool is_plain = text && !date_parse_typed(text, DATES_UNSTATED, &span);
    if (!is_plain && !(text && date_find(text, &span)))
        return;
    /* Of "Nov.-Dec. 2026", the first month is taken. */
    int month = !is_plain && date_is_whole_years(span) ? date_month_in(text) : 0;
    const char *date = date_write(self->arena, span);
    set(self, CITE_DATE, month ? arena_printf(self->arena, "%.4s-%02d", date, month) : date);
}

static void read_date(openurl_interpreter *self)
{
    const char *year = value_of(self, "date year chron");
    const char *month = value_of(self, "month");
    if (year && month && strlen(year) == strlen("YYYY"))
        set_date(self, arena_printf(self->arena, "%s %s", year, month));
    set_date(self, value_of(self, "date"));
    set_date(self, value_of(self, "year chron"));
}

/* A SICI, such as 0002-8231(199412)45:10<737:TIODIM>2.3.TX;2-M, has the ISSN, the date, the volume,
 * the issue and the first page. */
static void read_sici(openurl_interpreter *self)
{
    const char *sici = self->cited.parts[CITE_SICI];
    set_number(self, CITE_ISSN, IDENTIFIER_ISSN,
               text_find(self->arena, "^(\\d{4}-\\d{3}[\\dX])\\(", sici));
    set_date(self, text_find(self->arena, "^[\\dX-]{9}\\((\\d+)", sici));
    set(self, CITE_VOLUME, text_find(self->arena, "^[\\dX-]{9}\\([^)]*\\)(\\w+)", sici));
    set(self, CITE_ISSUE, text_find(self->arena, "^[\\dX-]{9}\\([^)]*\\)\\w+:([\\w/]+)", sici));
    set(self, CITE_FIRST_PAGE, text_find(self->arena, "^[^<]*<(\\w+)", sici));
}

static void read_names(openurl_interpreter *self)
{
    const char **parts = self->cited.parts;
    const char *first = value_of(self, "auinit1");
    const char *middle = value_of(self, "auinitm");
    set(self, CITE_INITIALS,
        first ? arena_printf(self->arena, "%s%s", first, middle ? middle : "") : NULL);
    /* A Chinese name is often cited with its role, such as 著 for "written by". */
    const char *bare =
        text_find(self->arena, "^(\\p{Han}{2,}?) ?(?:等 ?)?(?:主[编編]|[编編]著|[著编編撰等])$",
                  parts[CITE_LAST_NAME]);
    parts[CITE_LAST_NAME] = bare ? bare : parts[CITE_LAST_NAME];
    /* aulast may hold a whole name, such as "Doe, Jane", and au a list, such as
     * "Doe, J.; Roe, K." */
    const char *whole = parts[CITE_LAST_NAME] ? parts[CITE_LAST_NAME] : parts[CITE_AUTHOR];
    if (text_find(self->arena, "^([^,;]+),", whole)) {
        set(self, CITE_FIRST_NAME, text_find(self->arena, "^[^,;]+, *([^;]+)", whole));
        parts[CITE_LAST_NAME] = text_find(self->arena, "^([^,;]+),", whole);
    }
    const char *given = parts[CITE_FIRST_NAME] ? parts[CITE_FIRST_NAME] : parts[CITE_INITIALS];
    /* Some senders give the first author in aulast and aufirst, and only the other authors in
     * au. */
    if (parts[CITE_LAST_NAME] &&
        !(parts[CITE_AUTHOR] && strstr(parts[CITE_AUTHOR], parts[CITE_LAST_NAME])))
        parts[CITE_AUTHOR] = arena_printf(self->arena, "%s%s%s", parts[CITE_LAST_NAME],
                                          given ? ", " : "", given ? given : "");
}

static citation_genre stated_genre(const openurl_interpreter *self)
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

/* For an item that has an atitle. Returns GENRE_OTHER unless there are signs of a book. Senders
 * say "article" of a paper in a book, and "book" when they mean the whole that holds the item. */
static citation_genre genre_in_book(const openurl_interpreter *self, citation_genre stated,
                                    bool is_serial)
{
    bool has_isbn = self->cited.parts[CITE_ISBN];
    bool is_in_book = stated == GENRE_CHAPTER || (has_isbn && !is_serial) ||
                      (stated == GENRE_BOOK && value_of(self, "btitle title jtitle")) ||
                      (!is_serial && !stated && value_of(self, "btitle"));
    if (!is_in_book)
        return GENRE_OTHER;
    if (stated != GENRE_BOOK)
        return GENRE_CHAPTER;
    if (g_strcmp0(value_of(self, "atitle"), value_of(self, "btitle title")) == 0)
        return GENRE_BOOK;
    return is_serial && !has_isbn ? GENRE_ARTICLE : GENRE_CHAPTER;
}

/* Whether it names some of a journal's issues. A year alone may be that in which the journal began,
 * and so may its 1 January. */
static bool names_issue(const citation *cited)
{
    const char *const *parts = cited->parts;
    const char *date = parts[CITE_DATE];
    return parts[CITE_VOLUME] || parts[CITE_ISSUE] || parts[CITE_FIRST_PAGE] ||
           parts[CITE_ARTICLE_NUMBER] ||
           (date && strlen(date) > strlen("YYYY") && !g_str_has_suffix(date, "-01-01"));
}

static citation_genre find_genre(const openurl_interpreter *self)
{
    const char *const *parts = self->cited.parts;
    const char *format = text_find(self->arena, "mtx:(\\w+)", value_of(self, "rft_val_fmt"));
    citation_genre stated = stated_genre(self);
    bool has_own_title = value_of(self, "atitle");
    bool is_serial = parts[CITE_ISSN] || parts[CITE_EISSN] || parts[CITE_CODEN] ||
                     value_of(self, "jtitle stitle");
    if (stated == GENRE_THESIS || g_strcmp0(format, "dissertation") == 0)
        return GENRE_THESIS;
    citation_genre in_book = has_own_title ? genre_in_book(self, stated, is_serial) : GENRE_OTHER;
    if (in_book)
        return in_book;
    if (stated == GENRE_JOURNAL && (has_own_title || names_issue(&self->cited)))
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

static void read_titles(openurl_interpreter *self)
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

static void read_own_record(openurl_interpreter *self)
{
    const char **parts = self->cited.parts;
    if (parts[CITE_PRIVATE] && text_after(parts[CITE_PRIVATE], OPENURL_RECORD_PREFIX))
        parts[CITE_RECORD] = g_steal_pointer(&parts[CITE_PRIVATE]) + strlen(OPENURL_RECORD_PREFIX);
}

citation citation_from_values(arena *arena, openurl_value_fn *look_up, void *context)
{
    openurl_interpreter self = {arena, look_up, context, {0}, "", NULL};
    read_pasted_reference(&self);
    for (size_t i = 0; i < G_N_ELEMENTS(plain_keys); i++)
        set(&self, plain_keys[i].part, value_of(&self, plain_keys[i].keys));
    set(&self, CITE_SENDER, text_find(arena, "^(?:info:sid/)*(.+)", value_of(&self, "rfr_id sid")));
    read_identifiers(&self);
    read_pasted_identifiers(&self);
    read_own_record(&self);
    read_date(&self);
    read_sici(&self);
    read_numbers(&self);
    read_names(&self);
    self.cited.genre = find_genre(&self);
    read_titles(&self);
    g_clear_pointer(&self.reference, g_hash_table_unref);
    return self.cited;
}
