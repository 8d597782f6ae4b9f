#include "records/marc/marc_text.h"

#include "base/text/text.h"

#include <string.h>

#define SEPARATORS "/:;,=／：；，＝"
#define ABBREVIATIONS "jr sr inc co ltd etc ed eds dept corp bros st cm spol vyd"

enum { LONGEST_ABBREVIATION = 4, FIRST_LIKELY_YEAR = 1000 };

static const struct {
    const char *codes; /* The codes in leader/06. */
    const char *term;
} types[] = {
    {"acdt", "Text"},  {"efk", "StillImage"}, {"g", "MovingImage"},    {"ij", "Sound"},
    {"m", "Software"}, {"op", "Collection"},  {"r", "PhysicalObject"},
};

/* A text that is being put together. It is allocated with room for all that will be added. */
typedef struct {
    char *start;
    char *end;
} text_buffer;

/* The lists are so short that a call to strchr() would cost more than this loop. */
static inline bool is_among(char c, const char *list)
{
    while (*list && *list != c)
        list++;
    return *list;
}

/* Returns the length in bytes of the text's last character if that is among `characters`, or 0. */
static inline size_t ends_in(const text_buffer *text, const char *characters)
{
    if (text->end == text->start)
        return 0;
    if ((guchar)text->end[-1] < 0x80)
        return !g_ascii_isalnum(text->end[-1]) && is_among(text->end[-1], characters);
    const char *last = g_utf8_prev_char(text->end);
    return memmem(characters, strlen(characters), last, text->end - last) ? text->end - last : 0;
}

static void trim(text_buffer *text, const char *characters)
{
    for (size_t length; (length = ends_in(text, characters));)
        text->end -= length;
}

/* Drops a final full stop, unless it belongs to the text, as in "Doe, J.", "Smith Ltd." or
 * "...". */
static void trim_full_stop(text_buffer *text)
{
    if (text->end == text->start || text->end[-1] != '.')
        return;
    char *stop = text->end - 1;
    const char *word = stop;
    while (word > text->start && word[-1] != ' ' && word[-1] != '.' && word[-1] != '-')
        word--;
    *stop = '\0';
    bool stays = word == stop ? word > text->start && word[-1] == '.'
                 : g_utf8_next_char(word) == stop
                     ? g_unichar_isupper(g_utf8_get_char(word))
                     : stop - word <= LONGEST_ABBREVIATION && g_ascii_isalpha(*word) &&
                           text_is_one_of(word, ABBREVIATIONS);
    *stop = '.';
    text->end -= !stays;
    trim(text, " " SEPARATORS);
}

/* Writes what goes before a subfield. Many records have no punctuation of their own, so
 * "$aSalt$ba survey" needs a colon, and the subject "$aSalt$zChina" a dash. */
static void separate(text_buffer *text, const marc_field *field, char code)
{
    if (marc_is(field, "6XX") && strchr("vxyz", code)) {
        trim_full_stop(text);
        text->end = stpcpy(text->end, " --");
    } else if (marc_is(field, "24X") && !ends_in(text, ".?!" SEPARATORS)) {
        text->end = stpcpy(text->end, code == 'b' ? " :" : code == 'n' || code == 'p' ? "." : "");
    }
    *text->end++ = ' ';
}

static bool is_medium(const marc_field *field, const marc_subfield *part)
{
    return part->code == 'h' && marc_is(field, "245");
}

static text_buffer join(const marc_record *marc, const marc_field *field, const char *codes)
{
    enum { GAP = sizeof " -- " };
    size_t room = 0;
    for (const marc_subfield *part = field ? field->subfields : NULL; part; part = part->next)
        if (is_among(part->code, codes) || is_medium(field, part))
            room += (1 + is_medium(field, part)) * strlen(part->text) + GAP + 1;
    if (room == 0)
        return (text_buffer){0};
    text_buffer text;
    text.start = text.end = arena_reserve(marc->arena, room);
    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        /* In "$aSalt$h[microform] :$ba survey", the medium is dropped but the colon is kept. */
        const char *bracket = is_medium(field, part) ? strrchr(part->text, ']') : NULL;
        if (bracket && text.end > text.start)
            text.end = stpcpy(text.end, bracket + 1);
        char *words = text.end + (text.end > text.start ? GAP : 0);
        size_t length = is_among(part->code, codes) ? text_squeeze_into(words, part->text) : 0;
        if (length > 0 && memchr(words, '<', length))
            length = text_drop_angle_marks(words);
        if (length > 0 && text.end > text.start)
            separate(&text, field, part->code);
        if (length > 0)
            text.end = (char *)memmove(text.end, words, length) + length;
        /* Hebrew and Arabic records put a mark of direction after the punctuation. */
        if (text.end > text.start && (guchar)text.end[-1] >= 0x80)
            trim(&text, "\u200E\u200F");
    }
    trim(&text, " " SEPARATORS);
    return text;
}

static const char *finish(text_buffer text)
{
    if (text.end == text.start)
        return NULL;
    *text.end = '\0';
    return text.start;
}

const char *marc_prose(const marc_record *marc, const marc_field *field, const char *codes)
{
    return finish(join(marc, field, codes));
}

const char *marc_text(const marc_record *marc, const marc_field *field, const char *codes)
{
    text_buffer text = join(marc, field, codes);
    trim_full_stop(&text);
    return finish(text);
}

const char *marc_trim(const marc_record *marc, const char *text)
{
    marc_field alone = {.subfields = &(marc_subfield){'a', text, NULL}};
    return text ? marc_text(marc, &alone, "a") : NULL;
}

const char *marc_title(const marc_record *marc)
{
    return marc_text(marc, marc_find(marc, "245"), MARC_TITLE_CODES);
}

size_t marc_non_filing(const marc_field *title)
{
    const char *text = marc_subfield_text(title, 'a');
    const char *unmarked = text ? text_skip_non_filing(text) : NULL;
    if (unmarked != text)
        return g_utf8_strlen(text, unmarked - text);
    if (!text || !g_ascii_isdigit(title->indicators[1]))
        return 0;
    /* MARC counts an accent as a character, and cataloguers miscount. So the article ends at the
     * last break between words that the count reaches: "The salt" with a count of 5 gives 4. */
    size_t length = 0;
    for (size_t i = 1; i <= (size_t)(title->indicators[1] - '0') && *text; i++) {
        gunichar c = g_utf8_get_char(text);
        text = g_utf8_next_char(text);
        if (*text && (!g_unichar_isalnum(c) || g_unichar_type(c) == G_UNICODE_MODIFIER_LETTER))
            length = i;
    }
    return length;
}

const char **marc_languages(const marc_record *marc)
{
    const char *main = marc_fixed(marc, FIXED_LANGUAGE, 3);
    const char **codes = arena_grow(marc->arena, NULL, 0, sizeof *codes);
    size_t count = main != NULL;
    codes[0] = main;

    const marc_field *field = marc_find(marc, "041");
    for (const marc_subfield *part = field ? field->subfields : NULL; part; part = part->next) {
        /* Older records run their codes together, as in "chieng". */
        size_t length = strlen(part->text);
        size_t step = length % 3 == 0 && g_str_is_ascii(part->text) ? 3 : length;
        for (size_t at = 0; part->code == 'a' && at < length; at += step) {
            codes[count] = arena_strndup(marc->arena, part->text + at, step);
            if (g_strcmp0(codes[count], main) != 0)
                codes = arena_grow(marc->arena, codes, ++count, sizeof *codes);
        }
    }
    codes[count] = NULL;
    return codes;
}

bool marc_is_imprint(const marc_field *field)
{
    return marc_is(field, "260") || (marc_is(field, "264") && strchr(" 1", field->indicators[1]));
}

const marc_field *marc_imprint(const marc_record *marc)
{
    const marc_field *producer = NULL;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        if (marc_is_imprint(field))
            return field;
        if (!producer && marc_is(field, "264") && field->indicators[1] == '0')
            producer = field;
    }
    return producer;
}

static const char *stated_date(const marc_record *marc)
{
    const char *other = NULL;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        if (!marc_is(field, "260") && !marc_is(field, "264"))
            continue;
        const char *date = marc_text(marc, field, "c");
        if (date && marc_is_imprint(field))
            return date;
        other = !other || (date && field->indicators[1] == '0') ? date : other;
    }
    return other;
}

static bool coded_date(const marc_record *marc, size_t place, date_span *span)
{
    const char *year = marc_fixed(marc, place, 4);
    return year && date_find(year, span);
}

static int year_of(date_span span)
{
    return span.first / DATE_YEAR;
}

static bool is_reprint(const marc_record *marc)
{
    return g_strcmp0(marc_fixed(marc, FIXED_YEAR - 1, 1), "r") == 0;
}

/* A reprint's 008 should have its own year first, and then that of the original. Some cataloguers
 * write them in the order of time, or give only the original's. `stated` may be NULL. */
static void correct_reprint(const marc_record *marc, const date_span *stated, date_span *coded)
{
    enum { SECOND_YEAR = FIXED_YEAR + 4, LAST_GREGORIAN_YEAR = 2100 };
    if (!is_reprint(marc) || (stated && year_of(*stated) == year_of(*coded)))
        return;
    date_span later;
    if (!coded_date(marc, SECOND_YEAR, &later))
        later = stated ? *stated : *coded;
    if (later.first > coded->first && year_of(later) <= LAST_GREGORIAN_YEAR)
        *coded = later;
}

bool marc_date_span(const marc_record *marc, date_span *span)
{
    const char *text = stated_date(marc);
    date_span stated;
    bool is_stated = text && date_find(text, &stated);
    bool is_coded = coded_date(marc, FIXED_YEAR, span);
    if (is_coded)
        correct_reprint(marc, is_stated ? &stated : NULL, span);
    /* The year in the 008 is Gregorian and corrected, so it overrules "min guo 85". If the two
     * agree, the imprint is used, since it may give the month and the day. So it is if the 008 has
     * a year before 1000, which beside a printed date is a typo or the date of the original. */
    if (is_stated &&
        (!is_coded || year_of(*span) == year_of(stated) || year_of(*span) < FIRST_LIKELY_YEAR))
        *span = stated;
    return is_stated || is_coded;
}

int marc_year(const marc_record *marc)
{
    date_span span;
    bool is_settled = coded_date(marc, FIXED_YEAR, &span) && year_of(span) >= FIRST_LIKELY_YEAR &&
                      !is_reprint(marc);
    return is_settled || marc_date_span(marc, &span) ? year_of(span) : 0;
}

const char *marc_date(const marc_record *marc)
{
    const char *text = stated_date(marc);
    /* A date that is only a year loses the cataloguer's marks: "[c1921?]" gives "1921". */
    const char *year = text ? text + strspn(text, "[cp©℗ ") : "";
    bool alone = strspn(year, DIGITS) == 4 && !year[4 + strspn(year + 4, "]?.")];
    return alone ? arena_strndup(marc->arena, year, 4) : text;
}

const char *marc_type(const marc_record *marc)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (strchr(types[i].codes, marc->leader[LEADER_TYPE]))
            return types[i].term;
    return NULL;
}

identifier marc_identifier(const marc_record *marc, const marc_field *field)
{
    const char *text =
        marc_is(field, "010") || marc_is(field, "02X") ? marc_subfield_text(field, 'a') : NULL;
    text = text ? text_squeeze(marc->arena, text) : "";
    if (*text && marc_is(field, "010"))
        return identifier_read(marc->arena, IDENTIFIER_LCCN, text);
    if (*text && marc_is(field, "020"))
        return identifier_read(marc->arena, IDENTIFIER_ISBN, text);
    if (*text && marc_is(field, "022"))
        return identifier_read(marc->arena, IDENTIFIER_ISSN, text);
    if (*text && marc_is(field, "024"))
        return identifier_recognise(marc->arena, text);
    return (identifier){0};
}
