#include "records/marc/marc_selector.h"

#include "base/text/text.h"

const marc_selector *marc_selectors_read(arena *arena, const char *text)
{
    g_autoptr(GRegex) dollars = g_regex_new("\\s*[$|]\\s*", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace(dollars, text, -1, 0, "", 0, NULL);
    g_auto(GStrv) words = g_strsplit_set(plain ? plain : "", " ,;", -1);
    marc_selector *list = arena_array(arena, marc_selector, g_strv_length(words) + 1);
    marc_selector *next = list;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        if (!g_regex_match_simple("^(?i:[0-9][0-9X]{2}|(?-i)[A-Z][A-Z0-9]{2})[a-zA-Z0-9]*$", *word,
                                  0, 0))
            return NULL;
        for (size_t i = 0; i < MARC_TAG_LENGTH; i++)
            next->tag[i] = g_ascii_toupper((*word)[i]);
        next++->codes = arena_take(arena, g_ascii_strdown(*word + MARC_TAG_LENGTH, -1));
    }
    return next > list ? list : NULL;
}

const char *marc_selectors_write(arena *arena, const marc_selector *list)
{
    GString *out = g_string_new(NULL);
    for (; *list->tag; list++)
        g_string_append_printf(out, "%s%s%s", out->len ? " " : "", list->tag, list->codes);
    return arena_take(arena, g_string_free(out, false));
}

static void take_values(const marc_record *marc, const marc_field *field, const char *codes,
                        marc_value_fn *take, void *context)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (const marc_subfield *part = field->subfields; part; part = part->next) {
        if (*codes ? !strchr(codes, part->code) : !g_ascii_isalpha(part->code))
            continue;
        if (strlen(codes) == 1)
            take(context, field, part->text);
        else
            g_string_append(g_string_append_c(joined, ' '), part->text);
    }
    if (joined->len > 0)
        take(context, field, arena_strdup(marc->arena, joined->str + 1));
}

void marc_for_each_value(const marc_record *marc, const marc_selector *selector,
                         marc_value_fn *take, void *context)
{
    for (const marc_field *field = marc->controls; field; field = field->next)
        if (marc_is(field, selector->tag))
            take(context, field, field->text);
    for (const marc_field *field = marc->fields; field; field = field->next)
        if (marc_is(field, selector->tag))
            take_values(marc, field, selector->codes, take, context);
}

static void keep_first(void *context, const marc_field *field, const char *value)
{
    (void)field;
    const char **first = context;
    if (!*first && value[strspn(value, " ")])
        *first = value;
}

const char *marc_first_value(const marc_record *marc, const marc_selector *selector)
{
    const char *first = NULL;
    marc_for_each_value(marc, selector, keep_first, &first);
    return first ? text_squeeze(marc->arena, first) : NULL;
}
