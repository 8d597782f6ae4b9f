#include "records/dc/dc.h"

static const char *const names[DC_COUNT] = {
    "dc:title",       "dc:creator",  "dc:subject",  "dc:description", "dc:publisher",
    "dc:contributor", "dc:date",     "dc:type",     "dc:format",      "dc:identifier",
    "dc:source",      "dc:language", "dc:relation", "dc:coverage",    "dc:rights",
};

dc_record *dc_new(arena *arena)
{
    dc_record *dc = arena_array(arena, dc_record, 1);
    dc->arena = arena;
    return dc;
}

bool dc_repeats_last(const dc_record *dc, dc_element element, const dc_value *value)
{
    const dc_value *last = dc->last[element];
    return last && g_strcmp0(last->text, value->text) == 0 && last->term == value->term &&
           g_strcmp0(last->language, value->language) == 0 &&
           g_strcmp0(last->scheme, value->scheme) == 0;
}

void dc_add_value(dc_record *dc, dc_element element, dc_value value)
{
    dc_value *last = dc->last[element];
    if (!value.text || !*value.text ||
        (element != DC_CREATOR && dc_repeats_last(dc, element, &value)))
        return;
    value.next = NULL;
    dc->last[element] = arena_memdup(dc->arena, &value, sizeof value);
    *(last ? &last->next : &dc->values[element]) = dc->last[element];
}

void dc_add(dc_record *dc, dc_element element, const char *text, const char *language)
{
    dc_value value = {.text = text, .language = language};
    if (!dc_repeats_last(dc, element, &value))
        dc_add_value(dc, element, value);
}

dc_value *dc_take(dc_record *dc, dc_element element)
{
    dc->last[element] = NULL;
    return g_steal_pointer(&dc->values[element]);
}

const char *dc_first(const dc_record *dc, dc_element element)
{
    return dc->values[element] ? dc->values[element]->text : NULL;
}

const char *dc_name(dc_element element)
{
    return names[element] + sizeof "dc:" - 1;
}

const char *dc_prefixed_name(dc_element element)
{
    return names[element];
}
