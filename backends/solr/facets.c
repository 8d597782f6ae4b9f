#include "backends/solr/facets.h"

#include "base/text/date.h"
#include "base/text/text.h"
#include "cql/solr/languages.h"

/* Solr's alphabetical order is that of bytes, so it is asked for this many values, which are then
 * sorted here. */
enum { MOST_VALUES = 10000, LONGEST_VALUE = 1000 };

/* Without `refine`, a count leaves out the shards in which the value is rare. */
void solr_facets_ask(json_t *request, const solr_map *map, facet_selection wanted)
{
    json_int_t limit = wanted.by_text ? MOST_VALUES : (json_int_t)MIN(wanted.most, MOST_VALUES);
    for (facet which = 0; which < FACET_SOURCE; which++)
        if (map->facets[which])
            json_object_set_new(request, facet_label(which),
                                json_pack("{ss ss sI ss sb}", "type", "terms", "field",
                                          map->facets[which], "limit", limit, "sort",
                                          wanted.by_text ? "index asc" : "count desc", "refine",
                                          true));
}

/* A query has clean text, with single spaces, and is sent composed and decomposed. */
static const char *searchable_text(arena *arena, const char *stored)
{
    const char *text = text_tidy(arena, stored, NULL);
    g_autofree char *decomposed = g_utf8_normalize(text, -1, G_NORMALIZE_NFD);
    return g_str_equal(stored, text) || g_str_equal(stored, decomposed) ? text : NULL;
}

/* Gives a value as records/facets.h would have it; or NULL. */
static const char *value_of(arena *arena, facet which, const json_t *value)
{
    const char *text = json_is_integer(value) ? arena_printf(arena, "%04" JSON_INTEGER_FORMAT,
                                                             json_integer_value(value))
                                              : json_string_value(value);
    if (!text || strlen(text) > LONGEST_VALUE)
        return NULL;
    if (which == FACET_DATE)
        return !json_is_integer(value) || strlen(text) == 4 ? date_find_year(arena, text) : NULL;
    text = searchable_text(arena, text);
    return text && which == FACET_LANGUAGE ? solr_language_value(arena, text) : text;
}

/* Two of Solr's values may have the same key. A search for either finds only its own hits. Two
 * forms of a year or language are found together, but may be in the same records. */
static void read_values(facet_counts *counts, facet which, const json_t *buckets)
{
    g_autoptr(arena) scratch = arena_new();
    for (size_t i = 0; i < MIN(json_array_size(buckets), MOST_VALUES); i++) {
        const json_t *bucket = json_array_get(buckets, i);
        const char *text = value_of(scratch, which, json_object_get(bucket, "val"));
        json_int_t count = json_integer_value(json_object_get(bucket, "count"));
        const char *key = text && count > 0 ? facet_key(scratch, which, text) : NULL;
        facet_value *value = key && *key ? facet_counts_value(counts, which, text, key) : NULL;
        if (value && (size_t)count > value->count)
            *value =
                (facet_value){arena_strdup(counts->arena, text), value->key, value->filed, count};
    }
}

facet_counts *solr_facets_read(const json_t *counted, const solr_map *map, facet_selection wanted)
{
    static const dc_element elements[FACET_SOURCE] = {DC_CREATOR, DC_SUBJECT, DC_DATE, DC_LANGUAGE,
                                                      DC_TYPE};
    g_autoptr(facet_counts) all = facet_counts_new();
    facet_set lacking = facet_bit(FACET_AVAILABILITY);
    for (facet which = 0; which < FACET_SOURCE; which++) {
        read_values(all, which,
                    json_object_get(json_object_get(counted, facet_label(which)), "buckets"));
        if (!map->facets[which] && (map->marc || map->elements[elements[which]]))
            lacking |= facet_bit(which);
    }
    facet_counts_sort(all, wanted.by_text);
    facet_counts *head = facet_counts_head(all, wanted.most);
    head->lacking = lacking;
    return head;
}
