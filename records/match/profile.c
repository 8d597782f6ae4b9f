#include "records/match/profile.h"

#include "base/append.h"
#include "base/text/date_parser.h"
#include "base/text/fold.h"
#include "base/text/text.h"
#include "records/citation/citation.h"
#include "records/citation/enumeration.h"
#include "records/dc/web_original.h"
#include "records/marc/marc_text.h"
#include "records/match/numerals.h"

#include <string.h>

#define NAME_STOP_WORDS "jr sr ii iii iv et al ed eds von van de der anonymous anon"
#define BODY_STOP_WORDS "the of and for on de des du la le und fur der"
#define PUBLISHER_STOP_WORDS                                                                       \
    BODY_STOP_WORDS                                                                                \
    " a by inc ltd co company corp gmbh ag press pub publ publisher publishers "                   \
    "publishing publications books verlag verl editions edition ed editore nakladatelstvi "        \
    "vydavatelstvi sro spol s n r o chu ban she not identified university univ presses "           \
    "universite universitat universitatsverlag univerzita college 出 版 社"
#define EDITION_STOP_WORDS                                                                         \
    "ed edition aufl auflage ausg ausgabe vyd vydani orig original originalausg originalausgabe "  \
    "erstausg erstausgabe"
#define SET_WORDS " set soubor komplet gesamtwerk 套"

/* An edition statement with a word that begins like one of these says that the text was revised. */
#define REVISIONS                                                                                  \
    " rev new enlarged updated expanded corr abridged neu erw uberarb verb nouv augm nove opr "    \
    "dopl prepr rozs 修 增 订"

enum { MAX_NAMES = 30 };

static void add_id(match_profile *self, arena *arena, id_kind kind, const char *value)
{
    if (!value || !strpbrk(value, DIGITS) || self->id_count == PROFILE_IDS)
        return;
    char *copy = arena_strdup(arena, value);
    for (char *c = copy; *c && kind != ID_URN; c++)
        *c = g_ascii_isupper(*c) ? g_ascii_tolower(*c) : *c;
    self->ids[self->id_count].kind = kind;
    self->ids[self->id_count++].value = copy;
}

/* Adds the URN:NBN in the text, which may be a resolver's address. Case is ignored only up to the
 * first hyphen: "URN:NBN:CZ-nk1" equals "urn:nbn:cz-nk1", but not "urn:nbn:cz-NK1". */
static void add_urn(match_profile *self, arena *arena, const char *text)
{
    const char *found =
        text && strchr(text, ':') != strrchr(text, ':') ? strcasestr(text, "urn:nbn:") : NULL;
    if (!found)
        return;
    g_autofree char *urn = g_strndup(found, strcspn(found, " #?&"));
    for (char *c = urn; *c && *c != '-'; c++)
        *c = g_ascii_tolower(*c);
    add_id(self, arena, ID_URN, urn);
}

/* Whether the 020 gives the ISBN of a whole set, as in "9780306406157 (set)", while another 020
 * gives one that tells this volume from the others. */
static bool is_of_the_set(const marc_record *marc, const marc_field *field)
{
    bool has_other = false;
    for (const marc_field *each = marc->fields; each; each = each->next)
        has_other |= each != field && marc_is(each, "020") && marc_subfield_text(each, 'a');
    return has_other &&
           word_list_count_shared(word_list_of(marc->arena, marc_text(marc, field, "aq"), ""),
                                  SET_WORDS, AS_SPELT) > 0;
}

/* A chapter's ISBN is that of its book, and a book's ISSN is that of its series, so those do not
 * count. Nor do cancelled numbers ($z). */
static void read_ids(match_profile *self, arena *arena, const marc_record *marc,
                     const citation *cited)
{
    add_id(self, arena, ID_DOI, cited->parts[CITE_DOI]);
    add_id(self, arena, ID_OCLC, cited->parts[CITE_OCLC]);
    add_id(self, arena, ID_LCCN, cited->parts[CITE_LCCN]);
    for (const marc_field *field = marc->fields; field; field = field->next) {
        if (!marc_is(field, "02X") && !marc_is(field, "856"))
            continue;
        identifier id = marc_identifier(marc, field);
        if (id.kind == IDENTIFIER_ISBN && self->level != LEVEL_PART && strlen(id.value) >= 10 &&
            self->id_count < PROFILE_IDS && !is_of_the_set(marc, field))
            add_id(self, arena, ID_ISBN,
                   id.variant && strlen(id.value) == 10 ? id.variant : id.value);
        else if (id.kind == IDENTIFIER_ISSN && id.variant &&
                 (self->level == LEVEL_SERIAL || !self->level))
            add_id(self, arena, ID_ISSN, id.value);
        else if (marc_is(field, "024") || (marc_is(field, "856") && field->indicators[1] != '2'))
            add_urn(self, arena, marc_subfield_text(field, marc_is(field, "024") ? 'a' : 'u'));
    }
}

static void read_titles(match_profile *self, arena *arena, const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const char *title = marc_is(field, "245") ? marc_text(marc, field, MARC_TITLE_CODES) : NULL;
        if (title && self->title_count < PROFILE_TITLES)
            self->titles[self->title_count++] = partial_title_form_of(arena, title);
    }
}

/* Müller and Mueller are one name. */
static const char *name_words(arena *scratch, const char *name)
{
    g_autoptr(GString) words = g_string_new(word_list_of(scratch, name, NAME_STOP_WORDS));
    for (const char *vowel = "aou"; *vowel; vowel++)
        g_string_replace(words, (char[]){*vowel, 'e', '\0'}, (char[]){*vowel, '\0'}, 0);
    return arena_strdup(scratch, words->str);
}

/* Both "Novák, Jan" and "Jan Novák" give the surname "novak". A Chinese name is kept whole, as one
 * word. */
static void add_person(match_profile *self, arena *arena, const marc_record *marc, const char *name)
{
    const char *comma = fold_has_unspaced(name) ? NULL : strchr(name, ',');
    g_autoptr(GString) rest = g_string_new(name_words(marc->arena, comma ? comma : name));
    if (fold_has_unspaced(name)) {
        g_string_replace(rest, " ", "", 0);
        g_string_prepend_c(rest, ' ');
    }
    const char *family =
        comma ? name_words(marc->arena, arena_strndup(marc->arena, name, comma - name)) : rest->str;
    /* The surname is the last word that is neither an initial nor a number, as in "Novak J". */
    const char *last = NULL;
    size_t length = 0;
    for (const char *word = strchr(family, ' '); word; word = strchr(word + 1, ' ')) {
        if (strcspn(word + 1, " ") > 1 && !g_ascii_isdigit(word[1])) {
            last = word;
            length = 1 + strcspn(word + 1, " ");
        }
    }
    if (!last)
        return;
    personal_name found = {arena_strndup(arena, last, length),
                           comma && rest->len > 0 ? arena_strdup(arena, family) : NULL,
                           arena_strdup(arena, rest->len > 0 ? rest->str : family), self->persons};
    self->persons = arena_memdup(arena, &found, sizeof found);
}

static void read_names(match_profile *self, arena *arena, const marc_record *marc)
{
    g_autoptr(GString) surnames = g_string_new(NULL);
    g_autoptr(GString) bodies = g_string_new(NULL);
    size_t count = 0;
    for (const marc_field *field = marc->fields; field && count < MAX_NAMES; field = field->next) {
        const char *name = strchr("17", field->role[0]) ? marc_subfield_text(field, 'a') : NULL;
        const char *kind = field->role + 1;
        if (name && text_is_one_of(kind, "00 20"))
            add_person(self, arena, marc, name);
        else if (name && text_is_one_of(kind, "10 11"))
            g_string_append(
                bodies, word_list_of(marc->arena, marc_text(marc, field, "ab"), BODY_STOP_WORDS));
        count += name && text_is_one_of(kind, "00 20 10 11");
    }
    for (const personal_name *each = self->persons; each; each = each->next)
        g_string_prepend(surnames, each->surname);
    self->surnames = arena_strdup(arena, surnames->str);
    self->bodies = arena_strdup(arena, bodies->str);
}

static void read_edition(match_profile *self, arena *arena, const marc_record *marc,
                         bool is_catalogued)
{
    const char *text = marc_text(marc, marc_find(marc, "250"), "a");
    self->names_edition = text != NULL;
    self->edition_words = word_list_of(arena, text, EDITION_STOP_WORDS);
    bool is_revised = word_list_count_shared(self->edition_words, REVISIONS, OR_ABBREVIATED) > 0;
    self->edition = is_revised ? REVISED_EDITION : is_catalogued;
    int number = text ? (int)g_ascii_strtoll(numerals_of(marc->arena, text), NULL, 10) : 0;

    /* "2nd rev. ed." is edition 2, but "1st rev. ed." is not edition 1. */
    if (number > (int)is_revised) {
        self->edition = number;
        self->edition_words = "";
    }
}

static void read_event_date_and_link(match_profile *self, arena *arena, const marc_record *marc)
{
    const char *event_date = "";
    const char *link = NULL;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const char *note = marc_is(field, "518") ? marc_text(marc, field, "ad") : NULL;
        const char *address = marc_is(field, "856") ? marc_subfield_text(field, 'u') : NULL;
        if (note && !*event_date && strpbrk(note, DIGITS))
            event_date = numerals_of(arena, note);
        if (address && !link && field->indicators[1] == '0')
            link = strstr(address, "://");
    }
    self->event_date = event_date;
    self->link = link && self->carrier == CARRIER_ELECTRONIC
                     ? arena_strdup(arena, link + strlen("://"))
                     : "";
}

static void read_web_original(match_profile *self, arena *arena, const dc_record *dc)
{
    web_original original = web_original_of(dc);
    self->link = arena_strdup(arena, strstr(*original.addresses, "://") + strlen("://"));
    self->checksum = arena_strdup(arena, original.sha256);
}

static void read_numbering(match_profile *self, arena *arena, const marc_record *marc)
{
    const marc_field *host = marc_find(marc, "773");
    const char *in_series = marc_subfield_text(marc_find(marc, "490"), 'v');
    in_series = in_series ? in_series : marc_subfield_text(marc_find(marc, "830"), 'v');
    in_series = in_series ? in_series : marc_subfield_text(marc_find(marc, "440"), 'v');
    in_series = in_series || self->level == LEVEL_PART ? in_series : marc_subfield_text(host, 'g');
    self->numbering = numerals_of(arena, in_series ? in_series : "");

    const char *scale = marc_subfield_text(marc_find(marc, "034"), 'b');
    self->scale = scale ? (int)MIN(g_ascii_strtoll(scale, NULL, 10), G_MAXINT) : 0;
}

static void read_own_numbers(match_profile *self, arena *arena, const marc_record *marc)
{
    enum { MOST_BYTES = 200 };
    g_autoptr(GString) numbers = NULL;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        bool is_own = marc_is(field, "027") || marc_is(field, "028") || marc_is(field, "086") ||
                      marc_is(field, "088");
        const char *text = is_own ? marc_subfield_text(field, 'a') : NULL;
        /* The name of a label or an agency before the number is given in many ways, so "BA 45-530"
         * is kept as "45530". */
        text = text ? strpbrk(text, DIGITS) : NULL;
        if (!text || (numbers && numbers->len > MOST_BYTES))
            continue;
        numbers = numbers ? numbers : g_string_sized_new(MOST_BYTES);
        size_t first = numbers->len + 1;
        fold_append(numbers, text);
        char *end = numbers->str + first;
        for (const char *c = end; *c; c++)
            end += (*end = *c) != ' ';
        append_end(numbers, end);
    }
    self->own_numbers = numbers ? arena_strndup(arena, numbers->str, numbers->len) : "";
}

static void read_place_in_host(match_profile *self, arena *arena, record *record,
                               const citation *cited)
{
    const char *source = record->is_dc ? dc_first(record_dc(record), DC_SOURCE) : NULL;
    enumeration found = {cited->parts[CITE_VOLUME],
                         cited->parts[CITE_ISSUE],
                         cited->parts[CITE_FIRST_PAGE],
                         cited->parts[CITE_LAST_PAGE],
                         NULL,
                         0};
    if (source)
        found = enumeration_read(record->arena, source);
    self->host = word_list_of(arena, cited->parts[CITE_HOST] ? cited->parts[CITE_HOST] : source,
                              BODY_STOP_WORDS);
    const char *when = record->is_dc
                           ? dc_first(record_dc(record), DC_DATE)
                           : marc_subfield_text(marc_find(record_marc(record), "773"), 'g');
    self->month = when ? date_month_in(when) : 0;
    self->volume = numerals_of(arena, found.volume ? found.volume : "");
    self->issue = numerals_of(arena, found.issue ? found.issue : "");
    self->first_page = numerals_of(arena, found.first_page ? found.first_page : "");
    self->last_page = numerals_of(arena, found.last_page ? found.last_page : "");
}

static void read_kind(match_profile *self, record *record)
{
    const marc_record *marc = record_marc(record);
    char level = marc->leader[LEADER_LEVEL];
    self->level = strchr("ab", level)   ? LEVEL_PART
                  : strchr("si", level) ? LEVEL_SERIAL
                                        : LEVEL_WHOLE;
    if (record->is_dc) {
        /* The crosswalk makes a book of any record whose type it does not know. Believe that only
         * if the record itself says so. */
        const char *type = dc_first(record_dc(record), DC_TYPE);
        bool is_book = type && text_is_one_of(type, "book monograph");
        self->level = self->level == LEVEL_WHOLE && !is_book ? 0 : self->level;
    }
    /* A manuscript text, score or map (t, d, f) counts as a printed one (a, c, e). */
    const char *manuscripts = "tdf";
    const char *found = strchr(manuscripts, marc->leader[LEADER_TYPE]);
    self->type = found ? "ace"[found - manuscripts] : marc->leader[LEADER_TYPE];
    if (record->is_dc && !dc_first(record_dc(record), DC_TYPE))
        self->type = 0;
}

static void read_details(match_profile *self, arena *arena, record *record, const citation *cited)
{
    record_read_rest(record);
    const marc_record *marc = record_marc(record);
    for (size_t i = 0; i < self->title_count; i++)
        title_form_complete(&self->titles[i], arena);
    self->carrier = record->is_dc ? 0 : carrier_of(marc);
    self->part = word_list_of(arena, marc_text(marc, marc_find(marc, "245"), "np"), "");
    read_names(self, arena, marc);
    read_edition(self, arena, marc, !record->is_dc);
    if (self->carrier == CARRIER_DISC || self->carrier == CARRIER_TAPE)
        self->playing = extent_in_play(marc);
    self->disc = self->carrier == CARRIER_DISC ? disc_kind_of(marc) : 0;
    read_numbering(self, arena, marc);
    read_event_date_and_link(self, arena, marc);
    if (record->is_dc && web_original_is_in(record_dc(record)))
        read_web_original(self, arena, record_dc(record));
    read_place_in_host(self, arena, record, cited);
    self->publisher =
        word_list_of(arena, marc_text(marc, marc_imprint(marc), "b"), PUBLISHER_STOP_WORDS);
    self->language = word_list_of(arena, marc_languages(marc)[0], "und mul zxx");
    self->is_complete = true;
}

match_profile *partial_profile_of(arena *arena, record *record)
{
    const marc_record *marc = record_marc(record);
    match_profile *self = arena_array(arena, match_profile, 1);
    read_kind(self, record);
    /* The keys of an article include its authors and its place in its journal, so its profile is
     * completed at once. */
    bool may_be_part = self->level == LEVEL_PART || record->is_dc;
    citation cited = may_be_part ? citation_of(marc) : citation_numbers_of(marc);
    read_titles(self, arena, marc);
    read_ids(self, arena, marc, &cited);
    read_own_numbers(self, arena, marc);
    self->year = cited.parts[CITE_DATE] ? (int)g_ascii_strtoll(cited.parts[CITE_DATE], NULL, 10)
                                        : marc_year(marc);
    bool has_pages = self->level == LEVEL_WHOLE && !record->is_dc && strchr("ac", self->type);
    self->pages = has_pages ? extent_in_pages(marc) : 0;
    if (may_be_part)
        read_details(self, arena, record, &cited);
    return self;
}

void profile_complete(match_profile *self, arena *arena, record *record)
{
    if (!self->is_complete)
        read_details(self, arena, record, &(citation){0});
}

const match_profile *profile_of(arena *arena, record *record)
{
    match_profile *self = partial_profile_of(arena, record);
    profile_complete(self, arena, record);
    return self;
}

#define SAME(member) (a->member == b->member)
#define SAME_TEXT(member) (g_strcmp0(a->member, b->member) == 0)

static bool titles_equal(const title_form *a, const title_form *b)
{
    return SAME_TEXT(words) && SAME_TEXT(letters) && SAME_TEXT(designators) && SAME(main_length) &&
           SAME(is_latin) && SAME(figures) && SAME(is_translation) && SAME_TEXT(labels.all) &&
           SAME_TEXT(labels.required) && SAME_TEXT(lone.all) && SAME_TEXT(lone.certain);
}

static bool persons_equal(const personal_name *a, const personal_name *b)
{
    for (; a && b; a = a->next, b = b->next)
        if (!SAME_TEXT(surname) || !SAME_TEXT(family) || !SAME_TEXT(forenames))
            return false;
    return !a && !b;
}

static bool lists_equal(const match_profile *a, const match_profile *b)
{
    bool is_equal = SAME(title_count) && SAME(id_count) && persons_equal(a->persons, b->persons);
    for (size_t i = 0; is_equal && i < a->title_count; i++)
        is_equal = titles_equal(&a->titles[i], &b->titles[i]);
    for (size_t i = 0; is_equal && i < a->id_count; i++)
        is_equal = SAME(ids[i].kind) && SAME_TEXT(ids[i].value);
    return is_equal;
}

static bool texts_equal(const match_profile *a, const match_profile *b)
{
    return SAME_TEXT(part) && SAME_TEXT(surnames) && SAME_TEXT(bodies) && SAME_TEXT(publisher) &&
           SAME_TEXT(host) && SAME_TEXT(language) && SAME_TEXT(edition_words) &&
           SAME_TEXT(event_date) && SAME_TEXT(link) && SAME_TEXT(checksum) &&
           SAME_TEXT(numbering) && SAME_TEXT(own_numbers) && SAME_TEXT(volume) &&
           SAME_TEXT(issue) && SAME_TEXT(first_page) && SAME_TEXT(last_page);
}

static bool numbers_equal(const match_profile *a, const match_profile *b)
{
    return SAME(year) && SAME(edition) && SAME(names_edition) && SAME(pages) &&
           SAME(playing.pieces) && SAME(playing.minutes) && SAME(scale) && SAME(month) &&
           SAME(type) && SAME(carrier) && SAME(disc) && SAME(level);
}

bool profile_equal(const match_profile *a, const match_profile *b)
{
    return a->is_complete && b->is_complete && numbers_equal(a, b) && texts_equal(a, b) &&
           lists_equal(a, b);
}
