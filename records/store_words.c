#include "records/store_words.h"

#include "base/text/text.h"
#include "records/marc/marc_tags.h"
#include "records/marc/marc_text.h"

/* ---- Authority records ---- */

/* The last two digits of a tag say what a heading (1XX), or a variant of it (4XX), stands for. */
static const struct {
    const char *digits;
    cql_field field;
    const char *codes;
} heading_rules[] = {
    {"00", FIELD_AUTHORITY_PERSON, "abcdq"},
    {"10", FIELD_AUTHORITY_BODY, "abcdn"},
    {"11", FIELD_AUTHORITY_MEETING, "acdenq"},
    {"00 10 11", FIELD_AUTHORITY_TITLE, "t"},
    {"30", FIELD_AUTHORITY_TITLE, MARC_AUTHORITY_CODES},
    {"47 48 50", FIELD_AUTHORITY_SUBJECT, MARC_AUTHORITY_CODES},
    {"51", FIELD_AUTHORITY_PLACE, MARC_AUTHORITY_CODES},
    {"55 62", FIELD_AUTHORITY_GENRE, MARC_AUTHORITY_CODES},
    {"00 10 11 30 47 48 50 51 55 80 81 82 85", FIELD_AUTHORITY_SUBDIVISION, "vxyz"},
};

/* $a alone is a value too, so that == finds a name without its dates. */
static void add_heading(record_words *words, const marc_record *marc, const marc_field *field,
                        cql_field target, const char *codes)
{
    const char *whole = marc_heading_text(marc, field, codes);
    const char *main = strchr(codes, 'a') ? marc_text(marc, field, "a") : NULL;
    words_add_value(words, target, whole);
    words_add_heading(words, target, whole, whole);
    if (g_strcmp0(main, whole) != 0)
        words_add_value(words, target, main);
}

static void add_authority_field(record_words *words, const marc_record *marc,
                                const marc_field *field)
{
    if (marc_is(field, "1XX") || marc_is(field, "4XX")) {
        add_heading(words, marc, field, marc_is(field, "1XX") ? FIELD_HEADING : FIELD_VARIANT,
                    MARC_AUTHORITY_CODES);
        for (size_t i = 0; i < G_N_ELEMENTS(heading_rules); i++)
            if (text_is_one_of(field->role + 1, heading_rules[i].digits))
                add_heading(words, marc, field, heading_rules[i].field, heading_rules[i].codes);
    } else if (marc_is(field, "6XX")) {
        words_add_value(words, FIELD_AUTHORITY_NOTE, marc_prose(marc, field, "abi"));
    } else if (text_is_one_of(field->tag, "010 016 024 035") && marc_subfield_text(field, 'a')) {
        const char *number = marc_subfield_text(field, 'a');
        if (marc_is(field, "010"))
            number = identifier_read(marc->arena, IDENTIFIER_LCCN, number).value;
        words_add_value(words, FIELD_AUTHORITY_IDENTIFIER, number);
    }
}

static void add_authority(record_words *words, const marc_record *marc)
{
    for (const marc_field *field = marc->fields; field; field = field->next)
        add_authority_field(words, marc, field);
    words_add_value(words, FIELD_AUTHORITY_IDENTIFIER, marc_control(marc, "001"));
}

/* ---- Local indexes ---- */

const local_rules *local_rules_new(arena *arena, const local_indexes *indexes)
{
    local_rules *rules = arena_array(arena, local_rules, 1);
    for (size_t i = 0; i < LOCAL_FIELD_COUNT && indexes->subfields[i]; i++) {
        const char *usual = default_local_indexes.subfields[i];
        const char *added = usual ? text_after(indexes->subfields[i], LOCAL_ADDITION) : NULL;
        rules->selectors[i] = marc_selectors_read(arena, added ? usual : indexes->subfields[i]);
        rules->added[i] = added ? marc_selectors_read(arena, added) : NULL;
        rules->is_defined[i] = !added && g_strcmp0(indexes->subfields[i], usual) != 0;
    }
    return rules;
}

typedef struct {
    record_words *words;
    const marc_record *marc;
    cql_field field;
    const char *previous; /* Two selectors often give the same value in turn. */
    GHashTable *taken;    /* In a record with copies, it has all the values so far; else NULL. */
} local_value_taker;

/* A 001 or a 035 may hold any system's number. */
static bool is_marked_as_oclc(const marc_record *marc, const marc_field *field, const char *value)
{
    const char *agency = marc_control(marc, "003");
    const char *digits = value + strcspn(value, DIGITS);
    return !text_is_one_of(field->tag, "001 035") || text_after(value, "(OCoLC)") ||
           text_is_one_of(arena_strndup(marc->arena, value, digits - value), "ocm ocn on") ||
           (marc_is(field, "001") && agency && text_is_one_of(agency, "OCoLC"));
}

static void take_local_value(void *context, const marc_field *field, const char *value)
{
    local_value_taker *self = context;
    arena *arena = self->marc->arena;
    if (g_strcmp0(value, self->previous) == 0 ||
        (self->taken && !g_hash_table_add(self->taken, (char *)value)) ||
        (self->field == FIELD_OCLC && field && !is_marked_as_oclc(self->marc, field, value)))
        return;
    self->previous = value;
    /* Slashes and primes show where a Dewey number may be cut, as in "823/.9'14". */
    value = field && marc_is(field, "082") ? text_without(arena, value, "/'") : value;
    const char *respelt = local_index_spelling(arena, field_bit(self->field), value);
    words_add_value(self->words, self->field, respelt ? respelt : value);
    words_add_heading(self->words, self->field, marc_trim(self->marc, value),
                      respelt ? respelt : value);
}

/* A record with the tags of its fields, by which most selectors are passed over at once. */
typedef struct {
    const marc_record *marc;
    marc_tags tags;
} tagged_marc;

static tagged_marc with_tags(const marc_record *marc)
{
    tagged_marc tagged = {.marc = marc};
    for (const marc_field *field = marc->controls; field; field = field->next)
        marc_tags_add_number(&tagged.tags, marc_tag_number(field->role));
    for (const marc_field *field = marc->fields; field; field = field->next)
        marc_tags_add_number(&tagged.tags, marc_tag_number(field->role));
    return tagged;
}

static void take_selected(local_value_taker *taker, const tagged_marc *from,
                          const marc_selector *selectors)
{
    for (; selectors && *selectors->tag; selectors++)
        if (selectors->tag[1] == 'X' || selectors->tag[2] == 'X' ||
            marc_tags_have(&from->tags, marc_tag_number(selectors->tag)))
            marc_for_each_value(from->marc, selectors, take_local_value, taker);
}

static void take_copies(local_value_taker *taker, const GArray *copies)
{
    for (guint i = 0; i < copies->len; i++) {
        const holding *copy = &g_array_index(copies, holding, i);
        const char *value = taker->field == FIELD_BARCODE ? copy->barcode : copy->call_number;
        if (value)
            take_local_value(taker, NULL, arena_strdup(taker->marc->arena, value));
    }
}

/* A librarian's own tags are those of the record as it was loaded, which may be UNIMARC. */
static void add_local(record_words *words, record *record, const local_rules *rules)
{
    g_autoptr(GArray) copies = NULL;
    record_add_holdings(record, NULL, &copies);
    const tagged_marc usual = with_tags(record_marc(record));
    const tagged_marc own = record->other_marc ? with_tags(record->other_marc) : usual;
    for (size_t i = 0; i < LOCAL_FIELD_COUNT; i++) {
        cql_field field = FIELD_CALL_NUMBER + i;
        bool has_copies = copies && !rules->is_defined[i] &&
                          (field == FIELD_CALL_NUMBER || field == FIELD_BARCODE);
        g_autoptr(GHashTable) taken = has_copies ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
        const tagged_marc *selected = rules->is_defined[i] ? &own : &usual;
        local_value_taker taker = {words, selected->marc, field, NULL, taken};
        take_selected(&taker, selected, rules->selectors[i]);
        take_selected(&taker, &own, record->is_dc ? NULL : rules->added[i]);
        if (has_copies)
            take_copies(&taker, copies);
    }
}

void words_for_store(record *record, const local_rules *rules, record_words *words)
{
    record_kind kind = record_kind_of(record);
    if (kind == KIND_BIBLIOGRAPHIC)
        words_of(record, words);
    else
        words_clear(words);
    if (kind == KIND_AUTHORITY)
        add_authority(words, record_marc(record));
    else if (rules)
        add_local(words, record, rules);
    words_finish(words);
}
