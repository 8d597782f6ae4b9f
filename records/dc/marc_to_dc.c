/* The crosswalk from MARC 21 to Dublin Core. */
#include "records/dc/crosswalk.h"

#include "base/text/text.h"
#include "records/marc/marc_kind.h"
#include "records/marc/marc_text.h"
#include "records/marc/name_roles.h"
#include "records/marc/own_script.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define HEADING "abcdfgklmnopqrstvxyz"

typedef enum {
    AS_LINE,   /* The subfields together are one value, without its final punctuation. */
    AS_PROSE,  /* The subfields together are one value, which keeps its full stop. */
    AS_EACH,   /* Each subfield is a value, without its final punctuation. */
    AS_IS,     /* Each subfield is a value, which keeps its punctuation. */
    AS_IMPRINT /* As AS_EACH, but only if the field is about publication. */
} subfield_joining;

typedef struct {
    const char *tag;
    const char *codes;
    dc_element element;
    subfield_joining joining;
} marc_to_dc_rule;

/* A field follows all the rules for its own tag. If there are none, it follows the first rule with
 * an X that fits. A rule without codes leaves the field out. */
static const marc_to_dc_rule marc21_to_dc[] = {
    {"245", MARC_TITLE_CODES, DC_TITLE, AS_LINE},
    {"100", "abcdq", DC_CREATOR, AS_LINE},
    {"110", "abcdn", DC_CREATOR, AS_LINE},
    {"111", "acdenq", DC_CREATOR, AS_LINE},
    {"700", "abcdq", DC_CREATOR, AS_LINE},
    {"710", "abcdn", DC_CREATOR, AS_LINE},
    {"711", "acdenq", DC_CREATOR, AS_LINE},
    {"720", "a", DC_CREATOR, AS_LINE},
    {"600", HEADING, DC_SUBJECT, AS_LINE},
    {"610", HEADING, DC_SUBJECT, AS_LINE},
    {"611", HEADING, DC_SUBJECT, AS_LINE},
    {"630", HEADING, DC_SUBJECT, AS_LINE},
    {"650", HEADING, DC_SUBJECT, AS_LINE},
    {"653", "a", DC_SUBJECT, AS_EACH},
    {"648", HEADING, DC_COVERAGE, AS_LINE},
    {"651", HEADING, DC_COVERAGE, AS_LINE},
    {"752", "abcd", DC_COVERAGE, AS_LINE},
    {"522", "a", DC_COVERAGE, AS_PROSE},
    {"655", "a", DC_TYPE, AS_LINE},
    {"260", "b", DC_PUBLISHER, AS_IMPRINT},
    {"264", "b", DC_PUBLISHER, AS_IMPRINT},
    {"300", "abce", DC_FORMAT, AS_PROSE},
    {"856", "q", DC_FORMAT, AS_IS},
    {"856", "u", DC_IDENTIFIER, AS_IS},
    {"773", "atg", DC_SOURCE, AS_LINE},
    {"786", "ant", DC_SOURCE, AS_LINE},
    {"440", "anpv", DC_RELATION, AS_LINE},
    {"490", "av", DC_RELATION, AS_LINE},
    {"530", "abcdu", DC_RELATION, AS_PROSE},
    {"76X", "anot", DC_RELATION, AS_LINE},
    {"77X", "anot", DC_RELATION, AS_LINE},
    {"78X", "anot", DC_RELATION, AS_LINE},
    {"506", "abcdefu", DC_RIGHTS, AS_PROSE},
    {"540", "abcdfu", DC_RIGHTS, AS_PROSE},
    /* Acquisition, provenance, processing and local notes are about one copy, and often private. */
    {"541", "", DC_DESCRIPTION, AS_PROSE},
    {"561", "", DC_DESCRIPTION, AS_PROSE},
    {"583", "", DC_DESCRIPTION, AS_PROSE},
    {"59X", "", DC_DESCRIPTION, AS_PROSE},
    {"250", "ab", DC_DESCRIPTION, AS_PROSE},
    {"5XX", LETTERS, DC_DESCRIPTION, AS_PROSE},
};

static const char *const identifier_prefixes[] = {
    [IDENTIFIER_OTHER] = "",
    [IDENTIFIER_ISBN] = "urn:isbn:",
    [IDENTIFIER_ISSN] = "urn:issn:",
    [IDENTIFIER_LCCN] = "info:lccn/",
    [IDENTIFIER_DOI] = "https://doi.org/",
};

static void add_each(dc_record *dc, const marc_record *marc, const marc_field *field,
                     const marc_to_dc_rule *rule)
{
    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        if (!strchr(rule->codes, part->code))
            continue;
        dc_add(dc, rule->element,
               rule->joining == AS_IS ? text_squeeze(dc->arena, part->text)
                                      : marc_trim(marc, part->text),
               NULL);
    }
}

/* What one record's fields are converted with. */
typedef struct {
    dc_record *dc;
    const marc_record *marc;
    unsigned elements;
    const marc_to_dc_rule *rules[G_N_ELEMENTS(marc21_to_dc)];
    size_t rule_count;
    GHashTable *contributors; /* The links of their fields to 880s; or NULL if there are none. */
} conversion;

/* Descriptions and relations have rules with an X, which depend on all the rules before them. */
static conversion conversion_for(dc_record *dc, const marc_record *marc, unsigned elements)
{
    conversion self = {.dc = dc, .marc = marc, .elements = elements};
    for (size_t i = 0; i < G_N_ELEMENTS(marc21_to_dc); i++)
        if (elements & (1U << marc21_to_dc[i].element | 1U << DC_DESCRIPTION | 1U << DC_RELATION))
            self.rules[self.rule_count++] = &marc21_to_dc[i];
    return self;
}

/* A distributor or a printer is no creator. The 880 that follows need not repeat the role. */
static dc_element element_for_name(conversion *self, const marc_field *field)
{
    bool is_contributor = name_is_not_creator(field);
    const char *link =
        is_contributor || self->contributors ? marc_script_link(self->marc, field) : "";
    if (*link && is_contributor) {
        if (!self->contributors)
            self->contributors = g_hash_table_new(g_str_hash, g_str_equal);
        g_hash_table_add(self->contributors, (char *)link);
    }
    return is_contributor || (*link && g_hash_table_contains(self->contributors, link))
               ? DC_CONTRIBUTOR
               : DC_CREATOR;
}

static void apply_rule(conversion *self, const marc_field *field, const marc_to_dc_rule *rule)
{
    dc_element element =
        rule->element == DC_CREATOR ? element_for_name(self, field) : rule->element;
    if (rule->joining == AS_LINE)
        dc_add(self->dc, element, marc_text(self->marc, field, rule->codes), NULL);
    else if (rule->joining == AS_PROSE)
        dc_add(self->dc, element, marc_prose(self->marc, field, rule->codes), NULL);
    else if (rule->joining != AS_IMPRINT || marc_is_imprint(field))
        add_each(self->dc, self->marc, field, rule);
}

static void add_field(conversion *self, const marc_field *field)
{
    dc_record *dc = self->dc;
    bool has_rule = false;
    for (size_t i = 0; i < self->rule_count; i++) {
        const marc_to_dc_rule *rule = self->rules[i];
        if (marc_is(field, rule->tag) && !(has_rule && rule->tag[2] == 'X')) {
            apply_rule(self, field, rule);
            has_rule = true;
        }
    }
    if (!(self->elements & 1U << DC_IDENTIFIER))
        return;
    identifier id = marc_identifier(self->marc, field);
    if (id.value)
        dc_add(dc, DC_IDENTIFIER,
               arena_printf(dc->arena, "%s%s", identifier_prefixes[id.kind], id.value), NULL);
}

/* The first date is the one that searches use. The imprint's date follows if it is different, as
 * with "1996" and "min guo 85". */
static void add_dates(dc_record *dc, const marc_record *marc)
{
    const char *text = marc_date(marc);
    date_span span;
    date_span stated;
    if (marc_date_span(marc, &span) &&
        !(text && date_find(text, &stated) && stated.first == span.first))
        dc_add(dc, DC_DATE, arena_printf(dc->arena, "%04d", span.first / DATE_YEAR), NULL);
    dc_add(dc, DC_DATE, text, NULL);
}

/* The heading is the title. Variants (4XX) and related headings (5XX) are relations. */
static dc_record *describe_authority(dc_record *dc, const marc_record *marc)
{
    dc_add(dc, DC_TYPE, "Authority record", NULL);
    for (const marc_field *field = marc->fields; field; field = field->next) {
        if (marc_is(field, "1XX") || marc_is(field, "4XX") || marc_is(field, "5XX"))
            dc_add(dc, marc_is(field, "1XX") ? DC_TITLE : DC_RELATION,
                   marc_heading_text(marc, field, MARC_AUTHORITY_CODES), NULL);
        else if (marc_is(field, "678") || marc_is(field, "680"))
            dc_add(dc, DC_DESCRIPTION, marc_prose(marc, field, "abi"), NULL);
        else if (marc_is(field, "010"))
            add_field(&(conversion){.dc = dc, .marc = marc, .elements = 1U << DC_IDENTIFIER},
                      field);
    }
    return dc;
}

dc_record *crosswalk_some_to_dc(const marc_record *marc, unsigned elements)
{
    dc_record *dc = dc_new(marc->arena);
    if (marc_kind(marc) == KIND_AUTHORITY)
        return describe_authority(dc, marc);
    dc_add(dc, DC_TYPE, marc_type(marc), NULL);
    add_dates(dc, marc);
    for (const char **code = marc_languages(marc); *code; code++)
        dc_add(dc, DC_LANGUAGE, *code, NULL);
    conversion self = conversion_for(dc, marc, elements);
    for (const marc_field *field = marc->fields; field; field = field->next)
        add_field(&self, field);
    g_clear_pointer(&self.contributors, g_hash_table_unref);
    const marc_field *imprint = marc_imprint(marc);
    if (imprint && !marc_is_imprint(imprint))
        add_each(dc, marc, imprint, &(marc_to_dc_rule){"264", "b", DC_PUBLISHER, AS_EACH});
    return dc;
}

dc_record *crosswalk_to_dc(const marc_record *marc)
{
    return crosswalk_some_to_dc(marc, ~0U);
}
