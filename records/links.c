#include "records/links.h"

#include "base/text/regex.h"
#include "base/text/text.h"

#include <string.h>

/* A record's further links are passed over, since each is compared with all the others. */
enum { MOST_LINKS = 200 };

#define WORDS(words) "(?<!\\pL)(?:" words ")(?!\\pL)"
#define CARRIERS "paper|print|mf|microfiche|microfilm|cd|dvd|cd-rom|dvd-rom"

typedef enum { SAYS_FULL_TEXT, SAYS_OTHER, NAMES_OTHER_PART, LEADS_ELSEWHERE } link_sign;

static const char *const expressions[] = {
    [SAYS_FULL_TEXT] = "full[ -]?text|volltext|pln\\pL+ text|texte intégral|texto completo|全文",
    [SAYS_OTHER] =
        WORDS("table ?of ?contents?|toc|cover (?:image|art)|book (?:cover|jacket|review)|"
              "thumbnail|publisher(?:'s|’s)? (?:description|information|(?:web ?)?site)|"
              "biographical|sample (?:text|chapter|pages)|excerpts?|finding aid|"
              "(?:abstract|summary) only|locate a|request a|inhaltsverzeichnis|"
              "inhaltstext|klappentext|leseprobe|rezension|table des matières|obsah|"
              "obálka|anotace|recenze|ukázka|vydavatele|nakladatele") "|目录|目錄|目次|封面",
    /* These are too common to be looked for within a sentence, as in "Law review, 1990-". */
    [NAMES_OTHER_PART] =
        "^\\W*(?:(?:view|front|back) )?(?:contents?|note ?on ?content|covers?|description|"
        "biography|samples?|preview|reviews?|abstract|summary|index|errata|inhalt|couverture|"
        "résumé|abstrakt|摘要|简介|簡介)\\W*$|^\\W*\\((?:" CARRIERS ")(?:, *(?:" CARRIERS
        "))*\\)\\W*$",
    /* Services that never give a text: lists of holders, contents, blurbs and covers. */
    [LEADS_ELSEWHERE] =
        "^https?://(?:[^/]+\\.)?(?:gpo\\.gov/fdlpdir/|worldcat\\.org/(?:oclc|title|isbn)/|"
        "loc\\.gov/catdir/(?:toc|description|enhancements|samples|bios)/|d-nb\\.info/\\w+/04|"
        "obalkyknih\\.cz/|toc\\.nkp\\.cz/|hathitrust\\.org/shared_print)",
};

static bool has_sign(const char *text, link_sign sign)
{
    static GRegex *regexes[G_N_ELEMENTS(expressions)];
    return g_regex_match(regex_once(&regexes[sign], expressions[sign], G_REGEX_CASELESS), text, 0,
                         NULL);
}

static bool is_note(const marc_subfield *part)
{
    return part->code == 'y' || part->code == '3' || part->code == 'z';
}

/* The second indicator is 2 for a related resource, and 3 or 4 for a part of the item. A note such
 * as "Full text, with table of contents" names the full text, whatever else it has. */
static bool may_be_full_text(const marc_field *field)
{
    bool is_other = strchr("234", field->indicators[1]);
    for (const marc_subfield *part = field->subfields; part && !is_other; part = part->next)
        is_other = is_note(part) &&
                   (has_sign(part->text, SAYS_OTHER) || has_sign(part->text, NAMES_OTHER_PART)) &&
                   !has_sign(part->text, SAYS_FULL_TEXT);
    return !is_other;
}

/* Gives NULL unless the subfield is a web address. */
static const char *url_of(arena *arena, const marc_subfield *part)
{
    const char *url = part->code == 'u' ? text_squeeze(arena, part->text) : NULL;
    return url && text_is_web_address(url) ? url : NULL;
}

static const char *note_of(arena *arena, const marc_field *field)
{
    g_autoptr(GString) note = g_string_new(NULL);
    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        const char *text = is_note(part) ? text_squeeze(arena, part->text) : "";
        size_t length = strlen(text);
        while (length > 0 && strchr(" :;", text[length - 1]))
            length--;
        if (length > 0)
            g_string_append_len(g_string_append(note, note->len ? " – " : ""), text,
                                (gssize)length);
    }
    return note->len ? arena_strdup(arena, note->str) : NULL;
}

/* Whether a link to the full text lies below this one, which then leads only to the site or the
 * journal: "https://example.org/essays/" beside "https://example.org/essays/salt.html". */
static bool is_above_another(const record_link *link, const record_link *all)
{
    size_t length = strlen(link->url);
    for (; all->url && link->url[length - 1] == '/'; all++)
        if (all->is_full_text && strncmp(all->url, link->url, length) == 0 && all->url[length])
            return true;
    return false;
}

const record_link *record_links(record *record)
{
    arena *arena = record->arena;
    record_link *links = NULL;
    size_t count = 0;
    for (const marc_field *field = record_marc(record)->fields; field; field = field->next) {
        if (!marc_is(field, "856") || count == MOST_LINKS)
            continue;
        record_link link = {NULL, note_of(arena, field), false};
        bool may_be_text = may_be_full_text(field);
        for (const marc_subfield *part = field->subfields; part; part = part->next) {
            link.url = url_of(arena, part);
            if (!link.url || count == MOST_LINKS)
                continue;
            link.is_full_text = may_be_text && !has_sign(link.url, LEADS_ELSEWHERE);
            links = arena_grow(arena, links, count, sizeof *links);
            links[count++] = link;
        }
    }
    links = arena_grow(arena, links, count, sizeof *links);
    links[count] = (record_link){0};
    for (size_t i = 0; i < count; i++)
        links[i].is_full_text &= !is_above_another(&links[i], links);
    return links;
}

const char *record_full_text_url(record *record)
{
    const record_link *link = record_links(record);
    while (link->url && !link->is_full_text)
        link++;
    return link->url;
}

/* is_above_another() never rules out the last link to the full text, so it need not be asked. */
bool record_has_full_text(record *record)
{
    size_t count = 0;
    for (const marc_field *field = record_marc(record)->fields; field; field = field->next) {
        if (!marc_is(field, "856"))
            continue;
        bool may_be_text = may_be_full_text(field);
        for (const marc_subfield *part = field->subfields; part; part = part->next) {
            const char *url = url_of(record->arena, part);
            if (url && count++ == MOST_LINKS)
                return false;
            if (url && may_be_text && !has_sign(url, LEADS_ELSEWHERE))
                return true;
        }
    }
    return false;
}
