#include "records/index_words.h"

#include "base/append.h"
#include "base/text/language.h"
#include "records/filing.h"
#include "records/marc/marc_text.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define SUBJECT_CODES "abcdfgklmnopqrstvxyz"

typedef enum {
    WHOLE, /* The subfields together are one value. */
    /* As WHOLE, and $a alone is a value too, so that == finds a title without its subtitle. */
    AND_MAIN,
    EACH,    /* Each subfield is a value. */
    NUMBERS, /* Each subfield is an identifier, which is indexed in its normal forms. */
} subfield_indexing;

typedef struct {
    const char *tag;
    const char *codes;
    cql_field field;
    subfield_indexing indexing;
} index_rule;

/* A field follows all the rules for its own tag. If there are none, it follows the first rule with
 * an X that fits. */
static const index_rule rules[] = {
    {"010", "az", FIELD_LCCN, NUMBERS},
    {"020", "az", FIELD_ISBN, NUMBERS},
    {"022", "alyz", FIELD_ISSN, NUMBERS},
    {"015", "a", FIELD_IDENTIFIER, EACH},
    {"024", "a", FIELD_IDENTIFIER, NUMBERS},
    {"027", "a", FIELD_IDENTIFIER, EACH},
    {"028", "a", FIELD_IDENTIFIER, EACH},
    {"035", "a", FIELD_IDENTIFIER, EACH},
    {"086", "a", FIELD_IDENTIFIER, EACH},
    {"088", "a", FIELD_IDENTIFIER, EACH},
    {"856", "u", FIELD_IDENTIFIER, NUMBERS},
    {"856", "q", FIELD_FORMAT, EACH},
    {"245", MARC_TITLE_CODES, FIELD_TITLE, AND_MAIN},
    {"245", "c", FIELD_OTHER, WHOLE},
    {"210", "ab", FIELD_OTHER_TITLE, WHOLE},
    {"222", "ab", FIELD_OTHER_TITLE, WHOLE},
    {"242", "abnp", FIELD_OTHER_TITLE, AND_MAIN},
    {"246", "abnp", FIELD_OTHER_TITLE, AND_MAIN},
    {"247", "abnp", FIELD_OTHER_TITLE, AND_MAIN},
    {"740", "anp", FIELD_OTHER_TITLE, WHOLE},
    {"130", "adfkmnoprs", FIELD_UNIFORM_TITLE, AND_MAIN},
    {"240", "adfkmnoprs", FIELD_UNIFORM_TITLE, AND_MAIN},
    {"730", "adfkmnoprs", FIELD_UNIFORM_TITLE, AND_MAIN},
    {"700", "t", FIELD_UNIFORM_TITLE, EACH},
    {"440", "anpv", FIELD_SERIES, AND_MAIN},
    {"490", "av", FIELD_SERIES, AND_MAIN},
    {"800", "t", FIELD_SERIES, EACH},
    {"810", "t", FIELD_SERIES, EACH},
    {"811", "t", FIELD_SERIES, EACH},
    {"830", "anpv", FIELD_SERIES, AND_MAIN},
    {"100", "abcdq", FIELD_PERSON, AND_MAIN},
    {"700", "abcdq", FIELD_PERSON, AND_MAIN},
    {"110", "abcdn", FIELD_BODY, WHOLE},
    {"710", "abcdn", FIELD_BODY, WHOLE},
    {"111", "acdenq", FIELD_MEETING, AND_MAIN},
    {"711", "acdenq", FIELD_MEETING, AND_MAIN},
    {"720", "a", FIELD_CREATOR, WHOLE},
    {"648", SUBJECT_CODES, FIELD_PLACE, AND_MAIN},
    {"651", SUBJECT_CODES, FIELD_PLACE, AND_MAIN},
    {"752", "abcd", FIELD_PLACE, WHOLE},
    {"522", "a", FIELD_PLACE, WHOLE},
    {"653", "a", FIELD_SUBJECT, EACH},
    {"655", SUBJECT_CODES, FIELD_GENRE, AND_MAIN},
    {"260", "b", FIELD_PUBLISHER, EACH},
    {"260", "a", FIELD_OTHER, EACH},
    {"264", "b", FIELD_PUBLISHER, EACH},
    {"264", "a", FIELD_OTHER, EACH},
    {"300", "abce", FIELD_FORMAT, WHOLE},
    {"336", "a", FIELD_TYPE, EACH},
    {"338", "a", FIELD_FORMAT, EACH},
    {"506", "abcdef", FIELD_RIGHTS, WHOLE},
    {"540", "abcdf", FIELD_RIGHTS, WHOLE},
    {"773", "atg", FIELD_SOURCE, WHOLE},
    {"773", "txz", FIELD_SOURCE, EACH},
    {"786", "ant", FIELD_SOURCE, WHOLE},
    {"530", "abcd", FIELD_RELATION, WHOLE},
    {"050", "ab", FIELD_OTHER, WHOLE},
    {"080", "a", FIELD_OTHER, WHOLE},
    {"082", "a", FIELD_OTHER, WHOLE},
    {"084", "a", FIELD_OTHER, WHOLE},
    {"090", "ab", FIELD_OTHER, WHOLE},
    {"250", "ab", FIELD_DESCRIPTION, WHOLE},
    {"2XX", LETTERS, FIELD_OTHER, WHOLE},
    {"5XX", "abcdefghijklmnopqrstvwxyz", FIELD_DESCRIPTION, WHOLE},
    {"6XX", SUBJECT_CODES, FIELD_SUBJECT, AND_MAIN},
    {"76X", "anotxz", FIELD_RELATION, EACH},
    {"77X", "anotxz", FIELD_RELATION, EACH},
    {"78X", "anotxz", FIELD_RELATION, EACH},
};

static const cql_field dc_fields[DC_COUNT] = {
    [DC_TITLE] = FIELD_TITLE,         [DC_CREATOR] = FIELD_CREATOR,
    [DC_SUBJECT] = FIELD_SUBJECT,     [DC_DESCRIPTION] = FIELD_DESCRIPTION,
    [DC_PUBLISHER] = FIELD_PUBLISHER, [DC_CONTRIBUTOR] = FIELD_CONTRIBUTOR,
    [DC_DATE] = FIELD_OTHER,          [DC_TYPE] = FIELD_TYPE,
    [DC_FORMAT] = FIELD_FORMAT,       [DC_IDENTIFIER] = FIELD_IDENTIFIER,
    [DC_SOURCE] = FIELD_SOURCE,       [DC_LANGUAGE] = FIELD_LANGUAGE,
    [DC_RELATION] = FIELD_RELATION,   [DC_COVERAGE] = FIELD_PLACE,
    [DC_RIGHTS] = FIELD_RIGHTS,
};

static const cql_field identifier_fields[] = {
    [IDENTIFIER_OTHER] = FIELD_IDENTIFIER, [IDENTIFIER_ISBN] = FIELD_ISBN,
    [IDENTIFIER_ISSN] = FIELD_ISSN,        [IDENTIFIER_LCCN] = FIELD_LCCN,
    [IDENTIFIER_DOI] = FIELD_IDENTIFIER,
};

static void add_heading(record_words *words, cql_field field, const char *text)
{
    words_add_heading(words, field, text, text);
}

static void add_identifier(record_words *words, arena *arena, cql_field field, const char *text)
{
    identifier id = identifier_recognise(arena, text);
    for (identifier_kind kind = IDENTIFIER_ISBN; kind <= IDENTIFIER_LCCN; kind++)
        if (identifier_fields[kind] == field)
            id = identifier_read(arena, kind, text);
    words_add_value(words, identifier_fields[id.kind], id.value);
    words_add_value(words, identifier_fields[id.kind], id.variant);
}

/* Joins the subfields into `words->joined`, and returns how many there were. It leaves out the
 * first `skipped` characters. */
static size_t join_subfields(record_words *words, const marc_field *field, const char *codes,
                             size_t skipped)
{
    size_t count = 0;
    append_restart(words->joined);
    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        if (!strchr(codes, part->code))
            continue;
        const char *text = part->text;
        for (; count == 0 && skipped > 0 && *text; skipped--)
            text = g_utf8_next_char(text);
        if (count++ > 0)
            append_byte(words->joined, ' ');
        append_text(words->joined, text);
    }
    return count;
}

static void add_with_main(record_words *words, const marc_field *field, const index_rule *rule,
                          size_t skipped)
{
    size_t count = join_subfields(words, field, rule->codes, skipped);
    if (skipped > 0)
        words_add_shortened(words, rule->field, words->joined->str, true);
    else
        words_add_value(words, rule->field, words->joined->str);
    if (count > 1 && join_subfields(words, field, "a", skipped) > 0)
        words_add_shortened(words, rule->field, words->joined->str, false);
}

/* Many records have the subtitle in $a. */
static void add_before_subtitle(record_words *words, const char *title)
{
    size_t length = title ? strcspn(title, ":=") : 0;
    if (length == 0 || !title[length] || !title[length + 1])
        return;
    g_string_append_len(g_string_truncate(words->joined, 0), title, (gssize)length);
    words_add_shortened(words, FIELD_TITLE, words->joined->str, false);
}

/* This quick test saves most titles from being put together again. A $b gets a colon before it. */
static bool may_have_subtitle(const marc_field *title)
{
    for (const marc_subfield *part = title->subfields; part; part = part->next)
        if (part->code == 'b' || (part->code != 'c' && strpbrk(part->text, ":=")))
            return true;
    return false;
}

static void add_whole_field(record_words *words, const marc_record *marc, const marc_field *field,
                            const index_rule *rule)
{
    bool is_title = rule->field == FIELD_TITLE;
    size_t skipped = is_title ? marc_non_filing(field) : 0;
    const char *main = marc_subfield_text(field, 'a');
    bool shortens =
        rule->indexing == AND_MAIN &&
        words_want_shortened(words, rule->field,
                             main ? g_utf8_offset_to_pointer(main, (glong)skipped) : "");
    if (shortens)
        add_with_main(words, field, rule, 0);
    else if (join_subfields(words, field, rule->codes, 0) > 0)
        words_add_value(words, rule->field, words->joined->str);
    if (shortens && skipped > 0)
        add_with_main(words, field, rule, skipped);
    if (shortens && is_title && may_have_subtitle(field))
        add_before_subtitle(words, marc_filing_title(marc, field));
    if (words_want_headings(words, rule->field))
        add_heading(words, rule->field,
                    is_title ? marc_filing_title(marc, field)
                             : marc_text(marc, field, rule->codes));
}

static void apply_rule(record_words *words, const marc_record *marc, const marc_field *field,
                       const index_rule *rule)
{
    if (rule->indexing <= AND_MAIN) {
        add_whole_field(words, marc, field, rule);
        return;
    }
    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        if (rule->indexing == EACH && strchr(rule->codes, part->code)) {
            words_add_value(words, rule->field, part->text);
            add_heading(words, rule->field,
                        words_want_headings(words, rule->field) ? marc_trim(marc, part->text)
                                                                : NULL);
        } else if (rule->indexing == NUMBERS && strchr(rule->codes, part->code))
            add_identifier(words, marc->arena, rule->field, part->text);
    }
}

enum { MOST_RULES = 2 };

static void *list_rules_by_tag(void *unused)
{
    static const index_rule *by_tag[MARC_TAGS][MOST_RULES + 1];
    for (int tag = 0; tag < MARC_TAGS; tag++) {
        marc_field field = {
            .role = {(char)('0' + tag / 100), (char)('0' + tag / 10 % 10), (char)('0' + tag % 10)}};
        size_t count = 0;
        for (const index_rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++)
            if (marc_is(&field, rule->tag) && !(count > 0 && rule->tag[2] == 'X'))
                by_tag[tag][count++] = rule;
        g_assert(count <= MOST_RULES);
    }
    (void)unused;
    return by_tag;
}

/* The list ends with NULL. */
static const index_rule *const *rules_for(unsigned tag)
{
    static GOnce once = G_ONCE_INIT;
    const index_rule *const(*by_tag)[MOST_RULES + 1] = g_once(&once, list_rules_by_tag, NULL);
    return by_tag[tag];
}

static void *list_tags_by_field(void *unused)
{
    static marc_tags by_field[FIELD_COUNT];
    for (unsigned tag = 0; tag < MARC_TAGS; tag++)
        for (const index_rule *const *rule = rules_for(tag); *rule; rule++)
            marc_tags_add_number(&by_field[(*rule)->field], tag);
    marc_tags_add(&by_field[FIELD_OTHER], MARC_DATE_TAGS);
    (void)unused;
    return by_field;
}

void words_add_tags(marc_tags *tags, cql_fields wanted)
{
    static GOnce once = G_ONCE_INIT;
    const marc_tags *by_field = g_once(&once, list_tags_by_field, NULL);
    marc_tags_add(tags, "041");
    FOR_EACH_FIELD (field, wanted & ALL_FIELDS)
        marc_tags_add_all(tags, &by_field[field]);
}

static void add_marc(record_words *words, const marc_record *marc)
{
    const char **languages = marc_languages(marc);
    words->language = *languages ? language_marc_code(*languages) : NULL;
    for (const marc_field *field = marc->fields; field; field = field->next)
        for (const index_rule *const *rule = rules_for(marc_tag_number(field->role)); *rule; rule++)
            if (words_want(words, (*rule)->field))
                apply_rule(words, marc, field, *rule);
    for (const char **code = languages; *code; code++)
        words_add_value(words, FIELD_LANGUAGE, *code);
    words_add_value(words, FIELD_TYPE, words_want(words, FIELD_TYPE) ? marc_type(marc) : NULL);
    words_add_id(words, marc_control(marc, "001"));
    words->has_date = words_want(words, FIELD_OTHER) && marc_date_span(marc, &words->date);
    if (words->has_date)
        words_add_value(words, FIELD_OTHER,
                        arena_printf(marc->arena, "%d", words->date.first / DATE_YEAR));
}

static void add_dc_value(record_words *words, arena *arena, dc_element element, const char *text)
{
    if (element == DC_IDENTIFIER) {
        add_identifier(words, arena, FIELD_IDENTIFIER, text);
        return;
    }
    words_add_value(words, dc_fields[element], text);
    add_heading(words, dc_fields[element], text);
    if (element == DC_LANGUAGE)
        words_add_value(words, FIELD_LANGUAGE, language_marc_code(text));
    if (element == DC_TITLE)
        add_before_subtitle(words, text);
    if (element == DC_DATE && !words->has_date)
        words->has_date = date_find(text, &words->date);
}

static void add_dc(record_words *words, record *record)
{
    const dc_record *dc = record_dc(record);
    words->language =
        dc->values[DC_LANGUAGE] ? language_marc_code(dc_first(dc, DC_LANGUAGE)) : NULL;
    for (dc_element element = 0; element < DC_COUNT; element++)
        for (const dc_value *value = dc->values[element]; value; value = value->next)
            add_dc_value(words, record->arena, element, value->text);
    words_add_id(words, dc->id);
    const char *filed = filing_title(record);
    if (filed && g_strcmp0(filed, dc_first(dc, DC_TITLE)) != 0) {
        words_add_shortened(words, FIELD_TITLE, filed, true);
        add_before_subtitle(words, filed);
    }
}

void words_of(record *record, record_words *words)
{
    words_clear(words);
    if (record->is_dc)
        add_dc(words, record);
    else
        add_marc(words, record_marc(record));
    words_finish(words);
}

cql_fields words_fields_of(dc_element element)
{
    return field_bit(dc_fields[element]) | (element == DC_IDENTIFIER ? IDENTIFIER_FIELDS : 0) |
           (element == DC_TITLE ? FIELD_BIT(MAIN_TITLE) : 0);
}
