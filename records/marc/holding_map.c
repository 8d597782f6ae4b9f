#include "records/marc/holding_map.h"

#include "base/text/text.h"

#include <string.h>

/* ---- Subfields and their values ---- */

static bool is_blank(const char *text)
{
    return !text || !text[strspn(text, " ")];
}

/* Systems write "not set" as 0, 0000-00-00 or "  -  -  ". */
static bool is_set(const char *text)
{
    return text && text[strspn(text, "0-/. ")];
}

static const char *next_word(const char *words, const char *separators)
{
    words += strcspn(words, separators);
    return words + (*words != '\0');
}

/* A single code gives only the first such subfield. */
static void join_subfields(GString *out, const marc_field *field, const char *codes, size_t count)
{
    for (const char *code = codes; code < codes + count; code++)
        for (const marc_subfield *part = field->subfields; part; part = part->next)
            if (part->code == *code && !is_blank(part->text) && (count > 1 || out->len == 0))
                g_string_append_printf(out, " %s", part->text);
}

/* Gives NULL if the field has none of them. */
static const char *read_subfields(arena *arena, const marc_field *field, const char *codes)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; codes && *codes && text->len == 0; codes = next_word(codes, " "))
        join_subfields(text, field, codes, strcspn(codes, " "));
    return text->len > 0 ? text_squeeze(arena, text->str) : NULL;
}

static bool is_value(const char *text, const char *value, const char *end)
{
    bool is_prefix = end > value && end[-1] == '*';
    for (text += strspn(text, " "); value < end - is_prefix; value = g_utf8_next_char(value)) {
        if (g_unichar_tolower(g_utf8_get_char(text)) != g_unichar_tolower(g_utf8_get_char(value)))
            return false;
        text = g_utf8_next_char(text);
    }
    return is_prefix || is_blank(text);
}

static bool is_among(const char *text, const char *values)
{
    for (; text && values && *values; values = next_word(values, "|"))
        if (is_value(text, values, values + strcspn(values, "|")))
            return true;
    return false;
}

static bool passes(const marc_field *field, subfield_test test)
{
    for (const marc_subfield *part = field->subfields; part; part = part->next)
        if (part->code == test.code && is_among(part->text, test.values))
            return true;
    return false;
}

/* ---- Choosing a rule ---- */

static bool has_needed(const marc_field *field, const char *needs)
{
    for (; *needs; needs = next_word(needs, " ")) {
        while (*needs && *needs != ' ' && !is_blank(marc_subfield_text(field, *needs)))
            needs++;
        if (!*needs || *needs == ' ')
            return true;
    }
    return false;
}

static bool has_tag(const marc_field *field, const char *tags)
{
    for (;; tags += MARC_TAG_LENGTH + 1) {
        if (memcmp(tags, field->tag, MARC_TAG_LENGTH) == 0)
            return true;
        if (!tags[MARC_TAG_LENGTH])
            return false;
    }
}

static bool fits(const holding_rule *rule, marc_syntax syntax, const marc_field *field)
{
    return has_tag(field, rule->tags) && (!rule->syntax || rule->syntax == syntax) &&
           (!rule->indicators || memcmp(rule->indicators, field->indicators, 2) == 0) &&
           (!rule->needs || has_needed(field, rule->needs)) &&
           (!rule->when.code || passes(field, rule->when));
}

static void add_tags(marc_tags *tags, const holding_rule *map)
{
    for (const holding_rule *rule = map; rule && rule->tags; rule++)
        marc_tags_add(tags, rule->tags);
}

static void *list_built_in_tags(void *unused)
{
    static marc_tags tags;
    add_tags(&tags, built_in_holding_rules);
    (void)unused;
    return &tags;
}

static const marc_tags *built_in_tags(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, list_built_in_tags, NULL);
}

void holding_map_add_tags(marc_tags *tags, const holding_rule *map)
{
    marc_tags_add_all(tags, built_in_tags());
    add_tags(tags, map);
}

static inline const holding_rule *find_rule(const holding_rule *map, marc_syntax syntax,
                                            const marc_field *field)
{
    /* This saves trying every built-in rule on the fields that describe the book. */
    if (!map &&
        (field->tag[0] < '8' || !marc_tags_have(built_in_tags(), marc_tag_number(field->tag))))
        return NULL;
    for (const holding_rule *rule = map ? map : built_in_holding_rules; rule->tags; rule++)
        if (fits(rule, syntax ? syntax : SYNTAX_MARC21, field))
            return rule;
    return NULL;
}

bool holding_map_has(const holding_rule *map, marc_syntax syntax, const marc_field *field)
{
    return find_rule(map, syntax, field);
}

holding_rule *holding_map_copy(const holding_rule *map)
{
    size_t count = 0;
    while (map && map[count].tags)
        count++;
    return g_memdup2(map, (count + 1) * sizeof *map);
}

/* ---- Reading the copies ---- */

static holding_status read_status(arena *arena, const holding_rule *rule, const marc_field *field)
{
    for (const marc_subfield *part = field->subfields; part; part = part->next)
        if (rule->unavailable_if && strchr(rule->unavailable_if, part->code) && is_set(part->text))
            return COPY_UNAVAILABLE;
    const char *status = read_subfields(arena, field, rule->status);
    return is_among(status, rule->unavailable) ? COPY_UNAVAILABLE
           : is_among(status, rule->available) ? COPY_AVAILABLE
                                               : rule->otherwise;
}

static holding read_copy(arena *arena, const holding_rule *rule, const marc_field *field)
{
    const char *due = read_subfields(arena, field, rule->due);
    return (holding){.library = read_subfields(arena, field, rule->library),
                     .location = read_subfields(arena, field, rule->location),
                     .call_number = read_subfields(arena, field, rule->call_number),
                     .barcode = read_subfields(arena, field, rule->barcode),
                     .due = is_set(due) ? due : NULL,
                     .status = is_set(due) ? COPY_UNAVAILABLE : read_status(arena, rule, field)};
}

typedef struct {
    holding copy;
    bool is_summary;
    bool is_hidden;
} listed_copy;

/* Two fields may write one call number as "F124/26" and "F124 26". */
static char *call_number_key(const char *call_number)
{
    char *key = g_strdup(call_number ? call_number : "");
    for (char *out = key, *in = key; (*out = *in); in++)
        out += *in != ' ' && !g_ascii_ispunct(*in);
    return key;
}

/* Aleph and Alma give an 852 beside the fields for its copies, which would be listed twice. */
static void hide_repeated_summaries(GArray *copies)
{
    g_autoptr(GHashTable) detailed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < copies->len; i++) {
        const listed_copy *each = &g_array_index(copies, listed_copy, i);
        if (!each->is_summary && each->copy.call_number)
            g_hash_table_add(detailed, call_number_key(each->copy.call_number));
    }
    for (guint i = 0; i < copies->len; i++) {
        listed_copy *each = &g_array_index(copies, listed_copy, i);
        g_autofree char *key = each->is_summary ? call_number_key(each->copy.call_number) : NULL;
        each->is_hidden |= key && *key && g_hash_table_contains(detailed, key);
    }
}

/* Gives the listed_copy of each field that a rule fits, or NULL if there is none. */
static GArray *list_copies(const holding_rule *map, marc_syntax syntax, const marc_record *marc)
{
    GArray *copies = NULL;
    for (const marc_field *field = marc->fields; field; field = field->next) {
        const holding_rule *rule = find_rule(map, syntax, field);
        if (!rule)
            continue;
        listed_copy found = {read_copy(marc->arena, rule, field), rule->is_summary,
                             passes(field, rule->hidden)};
        copies = copies ? copies : g_array_new(false, false, sizeof found);
        g_array_append_val(copies, found);
    }
    return copies;
}

void holdings_add_from(GArray **holdings, const holding_rule *map, marc_syntax syntax,
                       const marc_record *marc)
{
    g_autoptr(GArray) copies = list_copies(map, syntax, marc);
    if (copies && copies->len > 1)
        hide_repeated_summaries(copies);
    for (guint i = 0; copies && i < copies->len; i++) {
        const listed_copy *each = &g_array_index(copies, listed_copy, i);
        const holding *copy = &each->copy;
        if (!each->is_hidden &&
            (copy->library || copy->location || copy->call_number || copy->barcode))
            holdings_add(holdings, copy);
    }
}

void holdings_add_from_holdings_record(GArray **holdings, const holding_rule *map,
                                       const marc_record *marc)
{
    const marc_field *field = marc->fields;
    while (field && !find_rule(map, SYNTAX_MARC21, field))
        field = field->next;
    bool is_none = map && !map->tags;
    holdings_add_from(holdings, field || is_none ? map : NULL, SYNTAX_MARC21, marc);
}
