#include "ingest/describe/description_check.h"

#include "base/text/date_parser.h"
#include "base/text/identifier.h"
#include "base/text/language.h"
#include "base/text/text.h"
#include "records/dc/qualified_terms.h"

#include <string.h>

#define DOI_ADDRESS "https://doi.org/"

#define URN_PATTERN "^urn:nbn:[a-z]{2}(:[a-z0-9]+)*-\\S+$"

/* Puts the value into its standard form, or says what is wrong with it. */
typedef value_fault_kind check_fn(arena *arena, dc_value *value);

/* `end` is "" if the range is open. */
static value_fault_kind check_range(const char *start, const char *end)
{
    date_span first;
    date_span last;
    return date_parse(start, &first) &&
                   (!*end || (date_parse(end, &last) && last.last >= first.first))
               ? VALUE_IS_VALID
               : VALUE_IS_NO_RANGE;
}

static value_fault_kind check_date(arena *arena, dc_value *value)
{
    if (strstr(value->text, "start="))
        return VALUE_IS_VALID;
    if (text_matches("^(\\d{4}(-\\d\\d){0,2}/(\\d{4}(-\\d\\d){0,2})?|\\d{4}-\\d{4})$",
                     value->text)) {
        size_t length = strcspn(value->text, strchr(value->text, '/') ? "/" : "-");
        return check_range(arena_strndup(arena, value->text, length), value->text + length + 1);
    }
    date_span span;
    const char *day = text_find(
        arena, "^(?|([\\d/-]{10})T|(?:mon|tue|wed|thu|fri|sat|sun)\\w*,? (.*))", value->text);
    const char *fault = date_parse_typed(day ? day : value->text, DATES_UNSTATED, &span);
    if (fault)
        return strstr(fault, "first")     ? VALUE_IS_AMBIGUOUS_DATE
               : strstr(fault, "no year") ? VALUE_HAS_NO_YEAR
                                          : VALUE_IS_NO_DATE;
    if (!text_matches("^\\d{4}-\\d\\d-\\d\\dT([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d+)?)?(Z|[+-]"
                      "\\d\\d:\\d\\d)$",
                      value->text))
        value->text = date_write(arena, span);
    value->scheme = "W3CDTF";
    return VALUE_IS_VALID;
}

static value_fault_kind check_language(arena *arena, dc_value *value)
{
    const char *tag = arena_take(arena, language_tag_of(value->text));
    if (!tag)
        return VALUE_IS_NO_LANGUAGE;
    *value = (dc_value){.text = tag, .scheme = "RFC5646"};
    return VALUE_IS_VALID;
}

static value_fault_kind check_identifier(arena *arena, dc_value *value)
{
    static const char *const labels[] = {
        [IDENTIFIER_ISBN] = "urn:isbn:", [IDENTIFIER_ISSN] = "urn:issn:"};
    if (value->term)
        return VALUE_IS_VALID;
    identifier id = identifier_recognise(arena, value->text);
    bool is_valid = id.kind && identifier_recognise(arena, id.value).kind == id.kind;
    if (!is_valid && text_matches("^(doi\\b|info:doi/|https?://(dx\\.)?doi\\.org/)", value->text))
        return VALUE_IS_NO_DOI;
    if (!is_valid && ((id.kind && id.kind != IDENTIFIER_LCCN) ||
                      text_matches("^97[89](-?\\d){10}$", value->text)))
        return VALUE_HAS_WRONG_DIGITS;
    if (text_after(value->text, "urn:nbn") && !text_matches(URN_PATTERN, value->text))
        return VALUE_IS_NO_URN;
    if (text_matches("^(md5:(?![0-9a-f]{32}$)|sha256:(?![0-9a-f]{64}$))", value->text))
        return VALUE_IS_NO_CHECKSUM;
    if (id.kind == IDENTIFIER_DOI)
        value->text =
            arena_printf(arena, DOI_ADDRESS "%s",
                         arena_take(arena, g_uri_escape_string(id.value, "/:;()+,=@", true)));
    else if (id.kind == IDENTIFIER_ISBN || id.kind == IDENTIFIER_ISSN)
        value->text = arena_printf(arena, "%s%s", labels[id.kind], id.value);
    if (text_matches("^(https?://|urn:|info:)\\S+$", value->text))
        value->scheme = "URI";
    return VALUE_IS_VALID;
}

static value_fault_kind check_format(arena *arena, dc_value *value)
{
    (void)arena;
    value->scheme = text_matches("^[a-z]+/[\\w.+-]+$", value->text) ? "IMT" : NULL;
    return VALUE_IS_VALID;
}

static value_fault_kind check_type(arena *arena, dc_value *value)
{
    const char *type =
        text_find(arena,
                  "^(?-i)(Collection|Dataset|Event|Image|InteractiveResource|MovingImage|"
                  "PhysicalObject|Service|Software|Sound|StillImage|Text)$",
                  value->text);
    value->scheme = type ? "DCMIType" : NULL;
    return VALUE_IS_VALID;
}

static void add_fault(arena *arena, GPtrArray *faults, value_fault fault)
{
    if (faults && fault.kind != VALUE_IS_VALID)
        g_ptr_array_add(faults, arena_memdup(arena, &fault, sizeof fault));
}

const char *value_fault_message(arena *arena, const value_fault *fault)
{
    static const char *const phrases[] = {
        [VALUE_IS_NO_DATE] = "is not a date; write YYYY-MM-DD",
        [VALUE_HAS_NO_YEAR] = "has no year of four digits; write YYYY-MM-DD",
        [VALUE_IS_AMBIGUOUS_DATE] = "may have the day or the month first; write YYYY-MM-DD",
        [VALUE_IS_NO_RANGE] = "is not a range from one date to a later one",
        [VALUE_IS_NO_LANGUAGE] = "is not a language; write a code such as cs, zh-Hans or en-GB",
        [VALUE_IS_NO_DOI] = "is not a DOI, which starts with 10.NNNN/",
        [VALUE_HAS_WRONG_DIGITS] = "has a wrong length or check digit",
        [VALUE_IS_NO_URN] = "is not of the form URN:NBN:cz-…",
        [VALUE_IS_NO_CHECKSUM] = "has not the digits of such a checksum"};
    return arena_printf(arena, "%s: \"%s\" %s", dc_name(fault->element), fault->text,
                        phrases[fault->kind]);
}

static dc_value check_value(arena *arena, dc_element element, dc_value value, GPtrArray *faults)
{
    static check_fn *const checks[DC_COUNT] = {[DC_DATE] = check_date,
                                               [DC_LANGUAGE] = check_language,
                                               [DC_IDENTIFIER] = check_identifier,
                                               [DC_FORMAT] = check_format,
                                               [DC_TYPE] = check_type};
    bool is_suggested = dc_is_suggested(&value);
    const char *language = value.language && *value.language ? value.language : NULL;
    value.language = language && (!checks[element] || element == DC_TYPE)
                         ? arena_take(arena, language_tag_of(language))
                         : NULL;
    if (language && !value.language && !checks[element])
        add_fault(arena, faults, (value_fault){element, language, VALUE_IS_NO_LANGUAGE});
    value.scheme = dc_scheme_find(element, value.scheme);
    value_fault_kind fault = checks[element] ? checks[element](arena, &value) : VALUE_IS_VALID;
    add_fault(arena, faults, (value_fault){element, value.text, fault});
    value.scheme = is_suggested ? DC_SUGGESTED : value.scheme;
    return value;
}

/* The order of values matters, since a record is known by its first identifier, and sorted by its
 * first title and date. A DOI or a date of issue comes first, other refinements come after the
 * plain values, and suggestions come last. */
static size_t sort_key(const dc_value *value)
{
    static const char *const preferred[] = {DOI_ADDRESS, "urn:nbn:", "http",
                                            "urn:isbn:", "sha256:"};
    size_t index = 0;
    while (index < G_N_ELEMENTS(preferred) && !text_after(value->text, preferred[index]))
        index++;
    return dc_is_suggested(value)                                    ? G_MAXINT
           : value->term && g_str_equal(value->term->name, "issued") ? 0
           : value->term ? G_N_ELEMENTS(preferred) + 1 + (size_t)(value->term - dc_refinements)
                         : index;
}

static int by_sort_key(const void *a, const void *b)
{
    return (sort_key(a) > sort_key(b)) - (sort_key(a) < sort_key(b));
}

const char *description_value_key(arena *arena, const dc_value *value)
{
    return arena_printf(arena, "%s %s %s %s", value->term ? value->term->name : "",
                        value->scheme && !dc_is_suggested(value) ? value->scheme : "",
                        value->language ? value->language : "", value->text);
}

/* A suggestion also repeats any value that has its text. Suggestions come last. */
static bool is_repeat(arena *arena, GHashTable *seen, const dc_value *value)
{
    bool has_new_text = g_hash_table_add(seen, arena_printf(arena, "\n%s", value->text));
    return dc_is_suggested(value)
               ? !has_new_text
               : !g_hash_table_add(seen, (char *)description_value_key(arena, value));
}

dc_record *description_check(const dc_record *dc, GPtrArray *faults)
{
    dc_record *checked = dc_new(dc->arena);
    for (dc_element element = 0; element < DC_COUNT; element++) {
        g_autoptr(GArray) values = g_array_new(false, false, sizeof(dc_value));
        g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
        for (const dc_value *each = dc->values[element]; each; each = each->next)
            g_array_append_vals(values,
                                (dc_value[]){check_value(dc->arena, element, *each, faults)}, 1);
        g_array_sort(values, by_sort_key);
        for (guint i = 0; i < values->len; i++) {
            const dc_value *each = &g_array_index(values, dc_value, i);
            /* Two authors may have one name. */
            if (!is_repeat(dc->arena, seen, each) || element == DC_CREATOR)
                dc_add_value(checked, element, *each);
        }
    }
    return checked;
}

const char *description_identifier(const dc_record *dc, const char *label)
{
    for (const dc_value *each = dc->values[DC_IDENTIFIER]; each; each = each->next)
        if (text_after(each->text, label) && !dc_is_suggested(each))
            return text_after(each->text, label);
    return NULL;
}

bool description_is_urn(const dc_value *identifier)
{
    return !identifier->term && !dc_is_suggested(identifier) &&
           text_matches(URN_PATTERN, identifier->text);
}
