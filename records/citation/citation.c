#include "records/citation/citation.h"

#include "base/text/text.h"
#include "records/citation/credits.h"
#include "records/citation/enumeration.h"
#include "records/marc/marc_text.h"

#include <string.h>

#define BOOK_TYPES "book ebook e-book monograph c_2f33 kniha monografie 图书 圖書 专著 專著"

static citation_genre genre_of_part(const marc_field *host, const citation *cited)
{
    const char *control = marc_subfield_text(host, '7');
    if (control && strlen(control) >= 4 && strchr("sm", control[3]))
        return control[3] == 's' ? GENRE_ARTICLE : GENRE_CHAPTER;
    if (marc_subfield_text(host, 'z'))
        return GENRE_CHAPTER;
    bool periodical = marc_subfield_text(host, 'x') || cited->parts[CITE_ISSUE] ||
                      (cited->parts[CITE_VOLUME] && !marc_subfield_text(host, 'a'));
    return periodical || (!host && !cited->parts[CITE_ISBN]) ? GENRE_ARTICLE : GENRE_CHAPTER;
}

/* The MARC that is made from Dublin Core takes any text for a book, but few files are books. Such
 * a record shows a file by its media type or its checksum, and has its own type in a 655. */
static bool is_file_but_no_book(const marc_record *marc)
{
    bool is_file = false;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const char *text = field->subfields ? field->subfields->text : "";
        const char *slash = marc_is(field, "655") ? strrchr(text, '/') : NULL;
        if (marc_is(field, "655") && text_is_one_of(slash ? slash + 1 : text, BOOK_TYPES))
            return false;
        is_file |= marc_is(field, "300")
                       ? text_after(text, "application/") || text_after(text, "text/")
                       : marc_is(field, "024") && text_after(text, "sha256:");
    }
    return is_file;
}

static citation_genre find_genre(const marc_record *marc, const citation *cited)
{
    char level = marc->leader[LEADER_LEVEL];
    if (level == 'b')
        return GENRE_ARTICLE;
    if (level == 'a')
        return genre_of_part(marc_find(marc, "773"), cited);
    if (level == 's' || (level == 'i' && cited->parts[CITE_ISSN]))
        return GENRE_JOURNAL;

    bool is_text = strchr("at", marc->leader[LEADER_TYPE]);
    const char *contents = is_text ? marc_fixed(marc, FIXED_CONTENTS, 4) : NULL;
    if (marc_find(marc, "502") || (contents && strchr(contents, 'm')))
        return GENRE_THESIS;
    bool is_book =
        is_text && !strchr("cdi", level) && (cited->parts[CITE_ISBN] || !is_file_but_no_book(marc));
    return is_book ? GENRE_BOOK : GENRE_OTHER;
}

static void set(citation *cited, citation_part part, const char *text)
{
    if (!cited->parts[part] && text && *text)
        cited->parts[part] = text;
}

static void read_names(citation *cited, const marc_record *marc)
{
    set(cited, CITE_BODY, marc_text(marc, marc_find(marc, "110"), "ab"));
    set(cited, CITE_AUTHOR, marc_text(marc, credits_first_person(marc), "a"));
    const char *author = cited->parts[CITE_AUTHOR];
    const char *comma = author ? strchr(author, ',') : NULL;
    if (comma) {
        set(cited, CITE_LAST_NAME, arena_strndup(marc->arena, author, comma - author));
        set(cited, CITE_FIRST_NAME, text_squeeze(marc->arena, comma + 1));
    }
}

/* Returns the number in a text such as "ocm00012", or NULL. */
static const char *oclc_digits(arena *arena, const char *text)
{
    if (!text)
        return NULL;
    text = text_squeeze(arena, text);
    text += strspn(text, " ocmn");
    text += strspn(text, "0");
    return text[strspn(text, DIGITS)] ? NULL : text;
}

const char *citation_oclc_number(arena *arena, const char *text)
{
    return text ? oclc_digits(arena, text_after(text, "(OCoLC)")) : NULL;
}

/* A record that was taken from WorldCat may still have OCLC's number as its own. */
static const char *own_oclc_number(const marc_record *marc)
{
    const char *id = marc_control(marc, "001");
    bool is_oclc = id && (text_after(id, "ocm") || text_after(id, "ocn") ||
                          g_strcmp0(marc_control(marc, "003"), "OCoLC") == 0);
    return is_oclc ? oclc_digits(marc->arena, id) : NULL;
}

static void read_identifiers(citation *cited, const marc_record *marc)
{
    static const citation_part parts[] = {[IDENTIFIER_ISBN] = CITE_ISBN,
                                          [IDENTIFIER_ISSN] = CITE_ISSN,
                                          [IDENTIFIER_LCCN] = CITE_LCCN,
                                          [IDENTIFIER_DOI] = CITE_DOI};
    for (const marc_field *field = marc->fields; field; field = field->next) {
        if (!marc_is(field, "0XX") && !marc_is(field, "856"))
            continue;
        identifier id = marc_identifier(marc, field);
        if (id.kind != IDENTIFIER_OTHER)
            set(cited, parts[id.kind], id.value);
        if (marc_is(field, "035"))
            set(cited, CITE_OCLC,
                citation_oclc_number(marc->arena, marc_subfield_text(field, 'a')));
        const char *other = marc_is(field, "024") ? marc_subfield_text(field, 'a') : NULL;
        set(cited, CITE_URN, other && text_after(other, "urn:nbn:") ? other : NULL);

        /* A DOI in a link is the item's, unless the indicator or a $3 says that the link is to
         * something else. */
        const char *link = marc_is(field, "856") ? marc_subfield_text(field, 'u') : NULL;
        if (link && strstr(link, "10.") && field->indicators[1] != '2' &&
            !marc_subfield_text(field, '3')) {
            id = identifier_recognise(marc->arena, link);
            set(cited, CITE_DOI, id.kind == IDENTIFIER_DOI ? id.value : NULL);
        }
    }
}

static void read_host(citation *cited, const marc_record *marc, const marc_field *host)
{
    set(cited, CITE_HOST, marc_text(marc, host, "t"));
    set(cited, CITE_HOST, marc_text(marc, host, "s"));
    set(cited, CITE_HOST, marc_text(marc, host, "a"));
    const char *issn = marc_subfield_text(host, 'x');
    const char *isbn = marc_subfield_text(host, 'z');
    if (issn)
        set(cited, CITE_ISSN, identifier_read(marc->arena, IDENTIFIER_ISSN, issn).value);
    if (isbn)
        set(cited, CITE_ISBN, identifier_read(marc->arena, IDENTIFIER_ISBN, isbn).value);

    const char *related_parts = marc_prose(marc, host, "g");
    const char *title = cited->parts[CITE_HOST];
    /* A host that came from dc:source has its title and its numbers in one text. */
    enumeration found = enumeration_read(marc->arena, related_parts ? related_parts
                                                      : title       ? title
                                                                    : "");
    if (!related_parts && found.start > 0)
        cited->parts[CITE_HOST] = marc_trim(marc, arena_strndup(marc->arena, title, found.start));
    set(cited, CITE_VOLUME, found.volume);
    set(cited, CITE_ISSUE, found.issue);
    set(cited, CITE_FIRST_PAGE, found.first_page);
    set(cited, CITE_LAST_PAGE, found.last_page);
    set(cited, CITE_DATE, found.year);
}

/* A dissertation note has subfields, or is one text such as "Thesis (Ph. D.)--Yale, 1984." */
static void read_thesis(citation *cited, const marc_record *marc)
{
    const marc_field *note = marc_find(marc, "502");
    set(cited, CITE_DEGREE, marc_prose(marc, note, "b"));
    set(cited, CITE_INSTITUTION, marc_text(marc, note, "c"));

    const char *text = marc_text(marc, note, "a");
    const char *dash = text ? strstr(text, "--") : NULL;
    if (dash) {
        const char *open = memchr(text, '(', dash - text);
        const char *close = open ? memchr(open, ')', dash - open) : NULL;
        if (close)
            set(cited, CITE_DEGREE, arena_strndup(marc->arena, open + 1, close - open - 1));
        char *school = text_squeeze(marc->arena, dash + 2);
        char *comma = strrchr(school, ',');
        if (comma && g_ascii_isdigit(comma[1 + strspn(comma + 1, " ")]))
            *comma = '\0';
        set(cited, CITE_INSTITUTION, school);
    }
    set(cited, CITE_INSTITUTION, cited->parts[CITE_PUBLISHER]);
}

/* Returns the first subfield with that code, without the brackets that cataloguers put around what
 * they supply. Returns NULL for "[s.l.]", "[publisher not identified]" and the like. */
static const char *imprint_part(const marc_record *marc, const marc_field *imprint, char code)
{
    const char *text = marc_trim(marc, marc_subfield_text(imprint, code));
    if (!text)
        return NULL;
    char *plain = arena_strdup(marc->arena, text);
    char *end = plain;
    for (; *text; text++)
        if (*text != '[' && *text != ']')
            *end++ = *text;
    *end = '\0';
    text_squeeze_into(plain, plain);
    bool unknown = strstr(plain, "not identified") ||
                   (text_after(plain, "s.") && text_is_one_of(plain, "s.l. s.n. s.l s.n"));
    return unknown ? NULL : plain;
}

bool citation_has_valid_number(const citation *cited, citation_part part)
{
    if (!cited->parts[part])
        return false;
    g_autoptr(arena) scratch = arena_new();
    return identifier_recognise(scratch, cited->parts[part]).kind != IDENTIFIER_OTHER;
}

citation citation_numbers_of(const marc_record *marc)
{
    citation cited = {0};
    read_identifiers(&cited, marc);
    return cited;
}

citation citation_of(const marc_record *marc)
{
    citation cited = citation_numbers_of(marc);
    int year = marc_year(marc);
    set(&cited, CITE_DATE, year ? arena_printf(marc->arena, "%d", year) : NULL);
    set(&cited, CITE_OCLC, own_oclc_number(marc));
    set(&cited, CITE_TITLE, marc_title(marc));
    read_names(&cited, marc);
    const marc_field *imprint = marc_imprint(marc);
    set(&cited, CITE_PLACE, imprint_part(marc, imprint, 'a'));
    set(&cited, CITE_PUBLISHER, imprint_part(marc, imprint, 'b'));
    set(&cited, CITE_EDITION, marc_text(marc, marc_find(marc, "250"), "a"));
    set(&cited, CITE_SERIES, marc_text(marc, marc_find(marc, "490"), "a"));
    set(&cited, CITE_SERIES, marc_text(marc, marc_find(marc, "440"), "a"));

    if (strchr("ab", marc->leader[LEADER_LEVEL]))
        read_host(&cited, marc, marc_find(marc, "773"));
    cited.genre = find_genre(marc, &cited);
    if (cited.genre == GENRE_THESIS)
        read_thesis(&cited, marc);
    return cited;
}

citation_genre citation_genre_of(const marc_record *marc)
{
    if (strchr("ab", marc->leader[LEADER_LEVEL]))
        return citation_of(marc).genre;
    citation numbers = citation_numbers_of(marc);
    return find_genre(marc, &numbers);
}
