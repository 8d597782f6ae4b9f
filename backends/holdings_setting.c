#include "backends/holdings_setting.h"

#include "base/settings/values.h"
#include "base/text/text.h"
#include "records/marc/holding_map.h"

#include <string.h>

/* ---- Lists ---- */

typedef struct list_reader list_reader;

/* Gives one item as a rule has it, or NULL after an error.  */
typedef const char *item_fn(settings_reader *reader, const list_reader *list, yaml_node_t *item,
                            const char *text);

struct list_reader {
    const setting *key;
    item_fn *convert;
    const char *separator;
    GString *joined;
};

static bool add_item(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    (void)name;
    const list_reader *self = target;
    const char *text;
    const char *item = setting_text(reader, self->key, value, &text)
                           ? self->convert(reader, self, value, text)
                           : NULL;
    if (item)
        text_append_item(self->joined, self->separator, item);
    return item;
}

/* The text is interned, since a worker may still use it when the config has been replaced. An empty
 * list gives NULL. */
static bool read_list(settings_reader *reader, yaml_node_t *value, list_reader list,
                      const char **field)
{
    g_autoptr(GString) joined = list.joined = g_string_new(NULL);
    bool is_read = settings_for_each_item(reader, value, add_item, &list);
    *field = joined->len > 0 ? g_intern_string(joined->str) : NULL;
    return is_read;
}

static const char *refuse(settings_reader *reader, const list_reader *list, yaml_node_t *item,
                          const char *wanted)
{
    settings_fail(reader, item, "%s: \"%s\" is not %s", list->key->name,
                  settings_text(item) ? settings_text(item) : "", wanted);
    return NULL;
}

static const char *as_tag(settings_reader *reader, const list_reader *list, yaml_node_t *item,
                          const char *text)
{
    return g_regex_match_simple("^(?!00)([0-9]{3}|[A-Za-z][A-Za-z0-9]{2})$", text, 0, 0)
               ? arena_take(reader->arena, g_ascii_strup(text, -1))
               : refuse(reader, list, item, "a tag such as 949, or a list such as [945, 949]");
}

/* Three digits are surely a tag, as in "952o". A code that is repeated shows a word. */
static const char *as_codes(settings_reader *reader, const list_reader *list, yaml_node_t *item,
                            const char *text)
{
    text = text_without(reader->arena, text, "$| ");
    return g_regex_match_simple("^(?![0-9]{3}|.*(.).*\\1)[A-Za-z0-9]+$", text, 0, 0)
               ? text
               : refuse(reader, list, item,
                        "subfield codes without a tag, such as a, or ab for both, or [a, b] for "
                        "either");
}

static const char *as_value(settings_reader *reader, const list_reader *list, yaml_node_t *item,
                            const char *text)
{
    return *text && !strpbrk(text, "|,")
               ? text_tidy(reader->arena, text, NULL)
               : refuse(reader, list, item, "one value; write a list as [one, another]");
}

static bool read_tags(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return read_list(reader, value, (list_reader){key, as_tag, .separator = " "}, field);
}

static bool read_codes(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    return read_list(reader, value, (list_reader){key, as_codes, .separator = " "}, field);
}

static bool read_values(settings_reader *reader, const setting *key, yaml_node_t *value,
                        void *field)
{
    return read_list(reader, value, (list_reader){key, as_value, .separator = "|"}, field);
}

/* ---- One rule ---- */

static bool take_test(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *target)
{
    subfield_test *test = target;
    const char *code = settings_text(name) + (*settings_text(name) == '$');
    if (test->code || strlen(code) != 1 || !g_ascii_isalnum(*code))
        return settings_fail(reader, name, "expected one subfield and its values, as in {q: 0}");
    test->code = *code;
    return read_values(reader, &(setting){.name = settings_text(name)}, value, &test->values);
}

static bool read_test(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    *(subfield_test *)field = (subfield_test){0};
    return settings_for_each_pair(reader, key, value, take_test, field);
}

static bool read_indicators(settings_reader *reader, const setting *key, yaml_node_t *value,
                            void *field)
{
    char *text;
    if (!setting_verbatim(reader, key, value, &text))
        return false;
    *(const char **)field = g_intern_string(g_strdelimit(text, "#_\\", ' '));
    return g_regex_match_simple("^[0-9a-z ]{2}$", text, 0, 0) ||
           settings_fail(reader, value, "%s: expected two, with _ for a blank, as in 4_",
                         key->name);
}

static bool read_otherwise(settings_reader *reader, const setting *key, yaml_node_t *value,
                           void *field)
{
    int choice = settings_choose(reader, key, value, "unknown available unavailable");
    *(holding_status *)field = MAX(choice, 0);
    return choice >= 0;
}

static bool read_built_in(settings_reader *reader, const setting *key, yaml_node_t *value,
                          void *rule)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const holding_rule *each = built_in_holding_rules; each->tags; each++)
        text_append_item(names, " ", each->name);
    int choice = settings_choose(reader, key, value, names->str);
    if (choice >= 0)
        *(holding_rule *)rule = built_in_holding_rules[choice];
    return choice >= 0;
}

#define AT(member) offsetof(holding_rule, member)

static const setting rule_keys[] = {
    {"like", read_built_in, 0, 0},
    {"field", read_tags, AT(tags), 0},
    {"indicators", read_indicators, AT(indicators), 0},
    {"needs", read_codes, AT(needs), 0},
    {"when", read_test, AT(when), 0},
    {"hidden", read_test, AT(hidden), 0},
    {"library", read_codes, AT(library), 0},
    {"location", read_codes, AT(location), 0},
    {"call-number", read_codes, AT(call_number), 0},
    {"barcode", read_codes, AT(barcode), 0},
    {"due", read_codes, AT(due), 0},
    {"unavailable-if", read_codes, AT(unavailable_if), 0},
    {"status", read_codes, AT(status), 0},
    {"available", read_values, AT(available), 0},
    {"unavailable", read_values, AT(unavailable), 0},
    {"otherwise", read_otherwise, AT(otherwise), 0},
    {0},
};

static const char *find_fault(const holding_rule *rule)
{
    bool has_values = rule->available || rule->unavailable;
    if (!rule->tags)
        return "it needs a field, such as \"field: 949\"";
    if (!rule->library && !rule->location && !rule->call_number && !rule->barcode)
        return "it needs the subfield of a library, location, call-number or barcode";
    if (rule->status && !has_values)
        return "status needs the values that mean available or unavailable";
    return has_values && !rule->status ? "it needs status, the subfield that has those values"
                                       : NULL;
}

static bool read_rule(settings_reader *reader, yaml_node_t *mapping, holding_rule *rule)
{
    if (!settings_read(reader, mapping, rule_keys, rule))
        return false;
    rule->name = NULL;
    return !find_fault(rule) || settings_fail(reader, mapping, "%s", find_fault(rule));
}

/* ---- The map ---- */

static bool add_rules(settings_reader *reader, yaml_node_t *name, yaml_node_t *value, void *rules)
{
    (void)name;
    const char *word = settings_text(value) ? settings_text(value) : "";
    if (text_is_one_of(word, "default")) {
        for (const holding_rule *each = built_in_holding_rules; each->tags; each++)
            g_array_append_vals(rules, each, 1);
        return true;
    }
    holding_rule rule = {0};
    bool is_read = *word ? read_built_in(reader, &(setting){.name = "system"}, value, &rule)
                         : read_rule(reader, value, &rule);
    g_array_append_val(rules, rule);
    return is_read;
}

bool setting_holdings(settings_reader *reader, const setting *key, yaml_node_t *value, void *field)
{
    g_autoptr(GArray) rules = g_array_sized_new(true, true, sizeof(holding_rule), 1);
    const char *subject = reader->subject;
    reader->subject = arena_printf(reader->arena, "%s%s: ", subject, key->name);
    bool is_none = settings_text(value) && text_is_one_of(settings_text(value), "none");
    bool is_read = is_none || settings_for_each_item(reader, value, add_rules, rules);
    reader->subject = subject;
    *(const holding_rule **)field =
        arena_memdup(reader->arena, rules->data, (rules->len + 1) * sizeof(holding_rule));
    return is_read;
}
