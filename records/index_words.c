#include "records/index_words.h"

#include "base/text/fold.h"
#include "base/text/language.h"
#include "cql/sql/pattern.h"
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
    {"210", "ab", FIELD_TITLE, WHOLE},
    {"222", "ab", FIELD_TITLE, WHOLE},
    {"242", "abnp", FIELD_TITLE, AND_MAIN},
    {"246", "abnp", FIELD_TITLE, AND_MAIN},
    {"247", "abnp", FIELD_TITLE, AND_MAIN},
    {"740", "anp", FIELD_TITLE, WHOLE},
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

/* Ends the value whose tokens were appended after `start`, if there are any. */
static void end_value(GString *field, size_t start)
{
    if (field->len == start)
        return;
    g_string_append(field, " " VALUE_EDGE);
    if (start == 0)
        g_string_prepend(field, VALUE_EDGE);
}

void words_add_value(record_words *words, cql_field field, const char *text)
{
    size_t start = words->fields[field]->len;
    fold_append(words->fields[field], text ? text : "");
    end_value(words->fields[field], start);
}

void words_add_heading(record_words *words, cql_field field, const char *text, const char *spelling)
{
    if (text && HEADING_FIELDS & field_bit(field))
        g_array_append_vals(words->headings, &(heading){field, text, spelling}, 1);
}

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

/* Leaves out the first `skipped` characters, and returns how many subfields there were. */
static size_t add_subfields(record_words *words, const marc_field *field, cql_field target,
                            const char *codes, size_t skipped)
{
    GString *out = words->fields[target];
    size_t start = out->len;
    size_t count = 0;
    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        if (!strchr(codes, part->code))
            continue;
        const char *text = part->text;
        for (; count == 0 && skipped > 0 && *text; skipped--)
            text = g_utf8_next_char(text);
        fold_append(out, text);
        count++;
    }
    end_value(out, start);
    return count;
}

static void add_with_main(record_words *words, const marc_field *field, const index_rule *rule,
                          size_t skipped)
{
    if (add_subfields(words, field, rule->field, rule->codes, skipped) > 1)
        add_subfields(words, field, rule->field, "a", skipped);
}

static void apply_rule(record_words *words, const marc_record *marc, const marc_field *field,
                       const index_rule *rule)
{
    arena *arena = marc->arena;
    if (rule->indexing == WHOLE) {
        add_subfields(words, field, rule->field, rule->codes, 0);
    } else if (rule->indexing == AND_MAIN) {
        add_with_main(words, field, rule, 0);
        if (marc_is(field, "245") && marc_non_filing(field) > 0)
            add_with_main(words, field, rule, marc_non_filing(field));
    }
    if (rule->indexing <= AND_MAIN && HEADING_FIELDS & field_bit(rule->field))
        add_heading(words, rule->field,
                    marc_is(field, "245") ? marc_filing_title(marc, field)
                                          : marc_text(marc, field, rule->codes));

    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        if (rule->indexing == EACH && strchr(rule->codes, part->code)) {
            words_add_value(words, rule->field, part->text);
            add_heading(words, rule->field,
                        HEADING_FIELDS & field_bit(rule->field) ? marc_trim(marc, part->text)
                                                                : NULL);
        } else if (rule->indexing == NUMBERS && strchr(rule->codes, part->code))
            add_identifier(words, arena, rule->field, part->text);
    }
}

static void add_marc(record_words *words, const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field; field = field->next) {
        bool has_rule = false;
        for (const index_rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
            if (marc_is(field, rule->tag) && !(has_rule && rule->tag[2] == 'X')) {
                apply_rule(words, marc, field, rule);
                has_rule = true;
            }
        }
    }
    for (const char **code = marc_languages(marc); *code; code++)
        words_add_value(words, FIELD_LANGUAGE, *code);
    words_add_value(words, FIELD_TYPE, marc_type(marc));
    words_add_value(words, FIELD_OTHER, marc_control(marc, "001"));
    words->has_date = marc_date_span(marc, &words->date);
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
    if (element == DC_TITLE && strchr(text, ':'))
        words_add_value(words, FIELD_TITLE, arena_strndup(arena, text, strcspn(text, ":")));
    if (element == DC_DATE && !words->has_date)
        words->has_date = date_find(text, &words->date);
}

void words_clear(record_words *words)
{
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        g_string_truncate(words->fields[field], 0);
    g_array_set_size(words->headings, 0);
    words->has_date = false;
}

void words_of(record *record, record_words *words)
{
    words_clear(words);
    if (!record->is_dc) {
        add_marc(words, record_marc(record));
        return;
    }
    for (dc_element element = 0; element < DC_COUNT; element++)
        for (const dc_value *value = record_dc(record)->values[element]; value; value = value->next)
            add_dc_value(words, record->arena, element, value->text);
    words_add_value(words, FIELD_OTHER, record_dc(record)->id);
    if (g_strcmp0(filing_title(record), dc_first(record_dc(record), DC_TITLE)) != 0)
        words_add_value(words, FIELD_TITLE, filing_title(record));
}

cql_fields words_fields_of(dc_element element)
{
    cql_fields numbers = FIELD_BIT(ISBN) | FIELD_BIT(ISSN) | FIELD_BIT(LCCN);
    return field_bit(dc_fields[element]) | (element == DC_IDENTIFIER ? numbers : 0);
}

record_words words_new(void)
{
    record_words words = {.headings = g_array_new(false, false, sizeof(heading))};
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        words.fields[field] = g_string_new(NULL);
    return words;
}

void words_free(record_words *words)
{
    g_array_unref(words->headings);
    for (cql_field field = 0; field < FIELD_COUNT; field++)
        g_string_free(words->fields[field], true);
}
