#include "records/citation/openurl_values.h"

#include "base/text/date_parser.h"
#include "base/text/text.h"
#include "records/citation/openurl.h"
#include "records/citation/openurl_identifiers.h"
#include "records/citation/typed_doi.h"
#include "records/citation/typed_reference.h"

#include <string.h>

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

/* A title that comes with nothing else may be a whole reference. */
static void read_pasted_reference(openurl_item *self)
{
    const char *key = item_value(self, "atitle") ? "atitle" : "title";
    if (item_value(self, "aulast au creator aucorp date year jtitle btitle pid rft_dat") ||
        (item_value(self, "atitle") && item_value(self, "title")))
        return;
    const char *text = item_ascii_digits(self, item_value(self, key));
    self->reference = typed_reference_read(self->arena, text);
    if (!self->reference)
        return;
    self->used_keys = key;
    const char *doi = typed_doi_find(self->arena, text);
    if (doi)
        g_hash_table_insert(self->reference, "doi", (char *)doi);
}

/* People type "roč. 45" and "pp. 437-450", and a provider's address needs the bare numbers. */
static void read_numbers(openurl_item *self)
{
    const char **parts = self->cited.parts;
    const char *pages =
        item_ascii_digits(self, parts[parts[CITE_FIRST_PAGE] ? CITE_FIRST_PAGE : CITE_PAGES]);
    const char *first = text_find(
        self->arena,
        parts[CITE_FIRST_PAGE] ? "^(?:" PAGE_CAPTION ")?([a-z]?\\d+)(?: *- *[a-z]?\\d+)?[页頁]?$"
                               : "^(?:" PAGE_CAPTION ")?(\\w*\\d+)",
        pages);
    parts[CITE_FIRST_PAGE] = first ? first : parts[CITE_FIRST_PAGE];
    item_set(self, CITE_LAST_PAGE,
             text_find(self->arena, "^[^-–]+[-–] *(\\w*\\d+)", parts[CITE_PAGES]));
    item_set(self, CITE_LAST_PAGE, first ? text_find(self->arena, "- *([a-z]?\\d+)", pages) : NULL);
    static const citation_part numbered[] = {CITE_VOLUME, CITE_ISSUE};
    for (size_t i = 0; i < G_N_ELEMENTS(numbered); i++) {
        const char *number = text_find(
            self->arena, "^(?:vol|volume|no|issue|roč|ročník|č|číslo|第)?[. ]*(\\d+) ?[卷期]?$",
            item_ascii_digits(self, parts[numbered[i]]));
        parts[numbered[i]] = number ? number : parts[numbered[i]];
    }
}

/* The date is kept as YYYY, YYYY-MM or YYYY-MM-DD. */
static void set_date(openurl_item *self, const char *text)
{
    text = item_ascii_digits(self, text);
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
    item_set(self, CITE_DATE, month ? arena_printf(self->arena, "%.4s-%02d", date, month) : date);
}

static void read_date(openurl_item *self)
{
    const char *year = item_value(self, "date year chron");
    const char *month = item_value(self, "month");
    if (year && month && strlen(year) == strlen("YYYY"))
        set_date(self, arena_printf(self->arena, "%s %s", year, month));
    set_date(self, item_value(self, "date"));
    set_date(self, item_value(self, "year chron"));
}

/* A SICI, such as 0002-8231(199412)45:10<737:TIODIM>2.3.TX;2-M, has the ISSN, the date, the volume,
 * the issue and the first page. */
static void read_sici(openurl_item *self)
{
    const char *sici = self->cited.parts[CITE_SICI];
    item_set_number(self, CITE_ISSN, IDENTIFIER_ISSN,
                    text_find(self->arena, "^(\\d{4}-\\d{3}[\\dX])\\(", sici));
    set_date(self, text_find(self->arena, "^[\\dX-]{9}\\((\\d+)", sici));
    item_set(self, CITE_VOLUME, text_find(self->arena, "^[\\dX-]{9}\\([^)]*\\)(\\w+)", sici));
    item_set(self, CITE_ISSUE,
             text_find(self->arena, "^[\\dX-]{9}\\([^)]*\\)\\w+:([\\w/]+)", sici));
    item_set(self, CITE_FIRST_PAGE, text_find(self->arena, "^[^<]*<(\\w+)", sici));
}

static void read_names(openurl_item *self)
{
    const char **parts = self->cited.parts;
    const char *first = item_value(self, "auinit1");
    const char *middle = item_value(self, "auinitm");
    item_set(self, CITE_INITIALS,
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
        item_set(self, CITE_FIRST_NAME, text_find(self->arena, "^[^,;]+, *([^;]+)", whole));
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

static citation_genre stated_genre(const openurl_item *self)
{
    const char *stated = item_value(self, "genre type");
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
static citation_genre genre_in_book(const openurl_item *self, citation_genre stated, bool is_serial)
{
    bool has_isbn = self->cited.parts[CITE_ISBN];
    bool is_in_book = stated == GENRE_CHAPTER || (has_isbn && !is_serial) ||
                      (stated == GENRE_BOOK && item_value(self, "btitle title jtitle")) ||
                      (!is_serial && !stated && item_value(self, "btitle"));
    if (!is_in_book)
        return GENRE_OTHER;
    if (stated != GENRE_BOOK)
        return GENRE_CHAPTER;
    if (g_strcmp0(item_value(self, "atitle"), item_value(self, "btitle title")) == 0)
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

static citation_genre find_genre(const openurl_item *self)
{
    const char *const *parts = self->cited.parts;
    const char *format = text_find(self->arena, "mtx:(\\w+)", item_value(self, "rft_val_fmt"));
    citation_genre stated = stated_genre(self);
    bool has_own_title = item_value(self, "atitle");
    bool is_serial = parts[CITE_ISSN] || parts[CITE_EISSN] || parts[CITE_CODEN] ||
                     item_value(self, "jtitle stitle");
    if (stated == GENRE_THESIS || g_strcmp0(format, "dissertation") == 0)
        return GENRE_THESIS;
    citation_genre in_book = has_own_title ? genre_in_book(self, stated, is_serial) : GENRE_OTHER;
    if (in_book)
        return in_book;
    if (stated == GENRE_JOURNAL && (has_own_title || names_issue(&self->cited)))
        return GENRE_ARTICLE;
    if (stated)
        return stated;
    bool names_part = parts[CITE_VOLUME] || parts[CITE_ISSUE] || parts[CITE_FIRST_PAGE] ||
                      (parts[CITE_DATE] && g_strcmp0(format, "dc") != 0);
    if (has_own_title || parts[CITE_PMID] || parts[CITE_BIBCODE])
        return GENRE_ARTICLE;
    if (parts[CITE_ISBN] || item_value(self, "btitle"))
        return g_strcmp0(item_value(self, "genre"), "unknown") == 0 ? GENRE_OTHER : GENRE_BOOK;
    if (is_serial || g_strcmp0(format, "journal") == 0)
        return names_part ? GENRE_ARTICLE : GENRE_JOURNAL;
    return parts[CITE_VOLUME] && parts[CITE_FIRST_PAGE] ? GENRE_ARTICLE : GENRE_OTHER;
}

static void read_titles(openurl_item *self)
{
    citation_genre genre = self->cited.genre;
    bool is_serial = genre == GENRE_JOURNAL || genre == GENRE_ARTICLE;
    const char *whole = item_value(self, is_serial ? "jtitle title btitle" : "btitle title jtitle");
    const char *own = item_value(self, "atitle");
    if (!citation_is_part(&self->cited)) {
        item_set(self, CITE_TITLE, whole ? whole : own);
        return;
    }
    /* In the dc format, `title` is the item's own. */
    bool is_dc = text_find(self->arena, "mtx:(dc)", item_value(self, "rft_val_fmt")) && !own;
    item_set(self, CITE_TITLE, is_dc ? item_value(self, "title") : own);
    item_set(self, CITE_HOST, is_dc ? item_value(self, "jtitle btitle source") : whole);
}

static void read_own_record(openurl_item *self)
{
    const char **parts = self->cited.parts;
    if (parts[CITE_PRIVATE] && text_after(parts[CITE_PRIVATE], OPENURL_RECORD_PREFIX))
        parts[CITE_RECORD] = g_steal_pointer(&parts[CITE_PRIVATE]) + strlen(OPENURL_RECORD_PREFIX);
}

citation citation_from_values(arena *arena, openurl_value_fn *look_up, void *context)
{
    openurl_item self = {arena, look_up, context, {0}, "", NULL};
    read_pasted_reference(&self);
    for (size_t i = 0; i < G_N_ELEMENTS(plain_keys); i++)
        item_set(&self, plain_keys[i].part, item_value(&self, plain_keys[i].keys));
    item_set(&self, CITE_SENDER,
             text_find(arena, "^(?:info:sid/)*(.+)", item_value(&self, "rfr_id sid")));
    item_read_identifiers(&self);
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
