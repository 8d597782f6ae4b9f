#include "gateway/search/sort_keys.h"

#include "base/text/date.h"
#include "base/text/text.h"

#include <string.h>

/* The parts of one key in the sortKeys parameter. */
enum { PATH, SCHEMA, ASCENDING, CASE_SENSITIVE, MISSING, PARTS };

static const char *const sortable[FILING_FIELDS] = {
    [FILE_BY_TITLE] = "dc.title", [FILE_BY_CREATOR] = "dc.creator", [FILE_BY_DATE] = "dc.date"};

/* Each action's name as a CQL modifier, and its name in sortKeys. */
static const char *const missing_actions[] = {
    [MISSING_LAST] = "",
    [MISSING_HIGH] = "sort.missinghigh highValue",
    [MISSING_LOW] = "sort.missinglow lowValue",
    [MISSING_OMIT] = "sort.missingomit omit",
    [MISSING_FAIL] = "sort.missingfail abort",
};

/* Returns FILING_FIELDS if records cannot be sorted by that index. */
static filing_field field_of(const cql_index *index)
{
    filing_field field = 0;
    while (field < FILING_FIELDS && !(index && g_str_equal(index->name, sortable[field])))
        field++;
    return field;
}

bool sort_keys_include(const cql_index *index)
{
    return field_of(index) < FILING_FIELDS;
}

sort_key *sort_keys_add(sort_order *order, const char *index_name, const char *written,
                        diag **problem)
{
    if (order->count == MAX_SORT_KEYS) {
        g_autofree char *most = g_strdup_printf("%d", MAX_SORT_KEYS);
        diag_set(problem, DIAG_TOO_MANY_SORT_KEYS, most, "there can be %s sort keys", most);
        return NULL;
    }
    const cql_index *index = cql_index_find(index_name, true);
    if (sort_keys_include(index)) {
        order->keys[order->count] = (sort_key){.field = field_of(index)};
        return &order->keys[order->count++];
    }
    diag_set(problem, DIAG_SORT_PATH, written,
             "records sort by title, creator and date, and not by \"%s\"", written);
    return NULL;
}

static bool set_missing_action(sort_key *key, const char *name)
{
    for (missing_action action = MISSING_HIGH; action <= MISSING_FAIL; action++) {
        if (text_is_one_of(name, missing_actions[action])) {
            key->missing = action;
            return true;
        }
    }
    return false;
}

bool sort_key_set_missing_value(sort_key *key, const char *value, diag **problem)
{
    date_span span;
    key->missing = MISSING_VALUE;
    if (key->field == FILE_BY_DATE && date_parse(value, &span))
        return g_snprintf(key->missing_value, sizeof key->missing_value, "%08d", span.first) > 0;
    if (key->field != FILE_BY_DATE && strlen(value) < sizeof key->missing_value)
        return g_strlcpy(key->missing_value, value, sizeof key->missing_value) <
               sizeof key->missing_value;
    return diag_fail(problem, DIAG_SORT_MISSING_ACTION, value,
                     "a missing value must be a short text, and for a date a date");
}

static bool read_modifier(sort_key *key, const cql_modifier *modifier, diag **problem)
{
    const char *name = modifier->name.resolved;
    const char *value = g_strcmp0(modifier->comparison, "=") == 0 ? modifier->value : NULL;
    if (value && g_str_equal(name, "sort.missingvalue"))
        return sort_key_set_missing_value(key, value, problem);
    if (value && g_str_equal(name, "sort.locale"))
        return (sort_locale_is_known(value) && g_strlcpy(key->locale, value, sizeof key->locale)) ||
               diag_fail(problem, DIAG_SORT_SEQUENCE, value, "\"%s\" is no locale", value);

    if (modifier->comparison)
        name = "";
    if (text_is_one_of(name, "sort.ascending sort.descending"))
        key->descending = g_str_equal(name, "sort.descending");
    else if (text_is_one_of(name, "sort.ignorecase sort.respectcase"))
        key->respects_case = g_str_equal(name, "sort.respectcase");
    else if (text_is_one_of(name, "sort.ignoreaccents sort.respectaccents"))
        key->ignores_accents = g_str_equal(name, "sort.ignoreaccents");
    else if (!set_missing_action(key, name))
        return diag_fail(problem, DIAG_SORT_SEQUENCE, modifier->name.written,
                         "'%s' at position %zu", modifier->name.written, modifier->name.position);
    return true;
}

bool sort_keys_from_query(const cql_query *query, sort_order *order, diag **problem)
{
    for (const cql_sort_key *each = query->sort_keys; each; each = each->next) {
        sort_key *key =
            sort_keys_add(order, each->index_name.resolved, each->index_name.written, problem);
        if (!key)
            return false;
        for (const cql_modifier *modifier = each->modifiers; modifier; modifier = modifier->next)
            if (!read_modifier(key, modifier, problem))
                return false;
    }
    return true;
}

/* Reads one part of a key, which may be quoted, and moves `*text` past it. */
static const char *read_part(arena *arena, const char **text, bool *quoted)
{
    g_autoptr(GString) part = g_string_new(NULL);
    const char *at = *text;
    *quoted = *at == '"';
    for (at += *quoted; *at && (*quoted ? *at != '"' : !strchr(", ", *at)); at++)
        g_string_append_c(part, *at == '\\' && at[1] ? *++at : *at);
    *text = at + (*quoted && *at);
    return arena_strdup(arena, part->str);
}

static bool read_key(arena *arena, const char **text, sort_order *order, diag **problem)
{
    const char *parts[PARTS] = {"", "", "", "", ""};
    bool quoted = false;
    for (int i = 0; i < PARTS && (i == 0 || **text == ','); i++) {
        *text += i > 0;
        parts[i] = read_part(arena, text, &quoted);
    }
    if (**text && **text != ' ')
        return diag_fail(problem, DIAG_PARAMETER_VALUE, "sortKeys",
                         "a sort key has up to five parts");

    /* A path such as /dc/dc:title stands for its last name. */
    const char *name = parts[PATH];
    while (strpbrk(name, "/:"))
        name = strpbrk(name, "/:") + 1;
    sort_key *key = sort_keys_add(order, name, parts[PATH], problem);
    if (!key)
        return false;

    bool ascending = true;
    if (*parts[ASCENDING] && !text_to_flag(parts[ASCENDING], &ascending))
        return diag_fail(problem, DIAG_SORT_DIRECTION, parts[ASCENDING], "ascending is 1 or 0");
    if (*parts[CASE_SENSITIVE] && !text_to_flag(parts[CASE_SENSITIVE], &key->respects_case))
        return diag_fail(problem, DIAG_SORT_CASE, parts[CASE_SENSITIVE], "caseSensitive is 1 or 0");
    key->descending = !ascending;
    key->missing = MISSING_HIGH;
    if (*parts[MISSING] && quoted)
        return sort_key_set_missing_value(key, parts[MISSING], problem);
    return !*parts[MISSING] || set_missing_action(key, parts[MISSING]) ||
           diag_fail(problem, DIAG_SORT_MISSING_ACTION, parts[MISSING],
                     "missingValue is highValue, lowValue, omit, abort or a quoted text");
}

bool sort_keys_from_parameter(const char *text, sort_order *order, diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    while (*(text += strspn(text, " ")))
        if (!read_key(scratch, &text, order, problem))
            return false;
    return true;
}
