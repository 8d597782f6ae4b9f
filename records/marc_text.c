#include "records/marc_text.h"

#include "base/text.h"

#include <string.h>

#define SEPARATORS "/:;,=／：；，＝"
#define ABBREVIATIONS "jr sr inc co ltd etc ed eds dept corp bros st cm spol vyd"

static const struct {
    const char *codes; /* leader/06 */
    const char *term;
} types[] = {
    {"acdt", "Text"},  {"efk", "StillImage"}, {"g", "MovingImage"},    {"ij", "Sound"},
    {"m", "Software"}, {"op", "Collection"},  {"r", "PhysicalObject"},
};

static bool ends_in(const GString *text, const char *characters)
{
    return text->len > 0 &&
           g_utf8_strchr(characters, -1, g_utf8_get_char(g_utf8_prev_char(text->str + text->len)));
}

static void trim_separators(GString *text)
{
    while (ends_in(text, " " SEPARATORS))
        g_string_truncate(text, g_utf8_prev_char(text->str + text->len) - text->str);
}

/* The stop after an initial, an abbreviation or two other stops belongs to the text. */
static void trim_full_stop(GString *text)
{
    if (!ends_in(text, "."))
        return;
    const char *stop = text->str + text->len - 1;
    const char *word = stop;
    while (word > text->str && !strchr(" .-", word[-1]))
        word--;
    g_autofree char *last = g_strndup(word, stop - word);
    bool initial = g_utf8_strlen(last, -1) == 1 && g_unichar_isupper(g_utf8_get_char(last));
    if (!initial && !g_str_has_suffix(text->str, "..") && !text_is_one_of(last, ABBREVIATIONS))
        g_string_truncate(text, text->len - 1);
    trim_separators(text);
}

/* Many records leave their punctuation to whatever shows them. */
static void separate(GString *text, const marc_field *field, char code)
{
    if (marc_is(field, "6XX") && strchr("vxyz", code)) {
        trim_full_stop(text);
        g_string_append(text, " --");
    } else if (marc_is(field, "24X") && !ends_in(text, ".?!" SEPARATORS)) {
        g_string_append(text, code == 'b' ? " :" : code == 'n' || code == 'p' ? "." : "");
    }
    g_string_append_c(text, ' ');
}

static GString *join(const marc_record *marc, const marc_field *field, const char *codes)
{
    GString *text = g_string_new(NULL);
    for (const marc_subfield *part = field ? field->subfields : NULL; part; part = part->next) {
        if (part->code == 'h' && marc_is(field, "245") && text->len > 0) {
            /* The medium is no part of the title, but the punctuation after it is. */
            const char *bracket = strrchr(part->text, ']');
            g_string_append(text, bracket ? bracket + 1 : "");
        }
        const char *words = strchr(codes, part->code) ? text_squeeze(marc->arena, part->text) : "";
        if (*words && text->len > 0)
            separate(text, field, part->code);
        g_string_append(text, words);
        /* Hebrew and Arabic records put a mark of direction after the punctuation. */
        while (ends_in(text, "\u200E\u200F"))
            g_string_truncate(text, text->len - strlen("\u200F"));
    }
    trim_separators(text);
    return text;
}

const char *marc_prose(const marc_record *marc, const marc_field *field, const char *codes)
{
    g_autoptr(GString) text = join(marc, field, codes);
    return text->len > 0 ? arena_strdup(marc->arena, text->str) : NULL;
}

const char *marc_text(const marc_record *marc, const marc_field *field, const char *codes)
{
    g_autoptr(GString) text = join(marc, field, codes);
    trim_full_stop(text);
    return text->len > 0 ? arena_strdup(marc->arena, text->str) : NULL;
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
    if (!text || !g_ascii_isdigit(title->indicators[1]))
        return 0;
    /* MARC counts an accent as a character, and cataloguers miscount. An article ends at the last
     * break between words that the count reaches. */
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
        /* Older records run their codes together. */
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
    return marc_is(field, "260") || (marc_is(field, "264") && strchr(" 01", field->indicators[1]));
}

const marc_field *marc_imprint(const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field; field = field->next)
        if (marc_is_imprint(field))
            return field;
    return NULL;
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
        other = other ? other : date;
    }
    return other;
}

static bool coded_date(const marc_record *marc, date_span *span)
{
    const char *year = marc_fixed(marc, FIXED_YEAR, 4);
    return year && date_find(year, span);
}

bool marc_date_span(const marc_record *marc, date_span *span)
{
    const char *text = stated_date(marc);
    date_span stated;
    bool is_stated = text && date_find(text, &stated);
    /* The coded year is Gregorian and corrected, but the stated date may be more exact. */
    if (coded_date(marc, span) &&
        !(is_stated && stated.first / DATE_YEAR == span->first / DATE_YEAR))
        return true;
    if (is_stated)
        *span = stated;
    return is_stated;
}

const char *marc_date(const marc_record *marc)
{
    const char *text = stated_date(marc);
    /* A year alone loses the cataloguer's marks, as in "[c1921?]". */
    const char *year = text ? text + strspn(text, "[cp©℗ ") : "";
    bool alone = strspn(year, "0123456789") == 4 && !year[4 + strspn(year + 4, "]?.")];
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
    const char *text = field->role[0] == '0' ? marc_subfield_text(field, 'a') : NULL;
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
