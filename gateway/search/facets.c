#include "gateway/search/facets.h"

#include "base/text/date.h"
#include "base/text/fold.h"
#include "base/text/language.h"
#include "base/text/text.h"
#include "cql/to_cql.h"

#include <string.h>

static const struct {
    const char *index;
    const char *label;
    dc_element element;
} kinds[FACET_COUNT] = {
    [FACET_CREATOR] = {"dc.creator", "Creator", DC_CREATOR},
    [FACET_SUBJECT] = {"dc.subject", "Subject", DC_SUBJECT},
    [FACET_DATE] = {"dc.date", "Date", DC_DATE},
    [FACET_LANGUAGE] = {"dc.language", "Language", DC_LANGUAGE},
    [FACET_TYPE] = {"dc.type", "Type", DC_TYPE},
    [FACET_SOURCE] = {"source", "Source", DC_COUNT},
};

typedef struct {
    facets *all;
    GHashTable *known[FACET_COUNT]; /* of facet_value, by key */
} facet_counter;

static void count_value(facet_counter *counter, facet which, const char *text, const hit *counted)
{
    g_autofree char *key = which == FACET_SOURCE ? g_strdup(text) : fold(text);
    facet_value *value = g_hash_table_lookup(counter->known[which], key);
    if (!value && *key) {
        value = arena_array(counter->all->arena, facet_value, 1);
        value->text = text_squeeze(counter->all->arena, text);
        value->key = arena_strdup(counter->all->arena, key);
        g_hash_table_insert(counter->known[which], (char *)value->key, value);
        g_ptr_array_add(counter->all->values[which], value);
    }
    if (value && value->last_counted != counted) {
        value->count++;
        value->last_counted = counted;
    }
}

/* A subject counts by its main heading, a date by its year, and a language by its code. */
static const char *value_of(arena *arena, facet which, const char *text)
{
    date_span span;
    const char *subdivision = strstr(text, " -- ");
    if (which == FACET_SUBJECT && subdivision)
        return arena_strndup(arena, text, subdivision - text);
    if (which == FACET_DATE)
        return date_find(text, &span) ? arena_printf(arena, "%d", span.first / DATE_YEAR) : "";
    return which == FACET_LANGUAGE && language_marc_code(text) ? language_marc_code(text) : text;
}

static void count_hit(facet_counter *counter, const hit *counted)
{
    g_autoptr(record) found = hit_record(counted);
    for (facet which = 0; which < FACET_SOURCE; which++) {
        const dc_value *value = record_dc(found)->values[kinds[which].element];
        for (; value; value = which == FACET_DATE ? NULL : value->next)
            count_value(counter, which, value_of(found->arena, which, value->text), counted);
    }
    for (const holder *each = counted->holders; each; each = each->next)
        count_value(counter, FACET_SOURCE, each->source->name, counted);
}

static int by_text(const void *a, const void *b)
{
    return strcmp((*(facet_value *const *)a)->key, (*(facet_value *const *)b)->key);
}

static int by_count(const void *a, const void *b)
{
    size_t one = (*(facet_value *const *)a)->count;
    size_t other = (*(facet_value *const *)b)->count;
    return one == other ? by_text(a, b) : one > other ? -1 : 1;
}

facets *facets_of(const GPtrArray *hits)
{
    arena *memory = arena_new();
    facet_counter counter = {.all = arena_array(memory, facets, 1)};
    counter.all->arena = memory;
    for (facet which = 0; which < FACET_COUNT; which++) {
        counter.all->values[which] = g_ptr_array_new();
        counter.known[which] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    for (guint i = 0; i < hits->len; i++)
        if (hits->pdata[i])
            count_hit(&counter, hits->pdata[i]);
    for (facet which = 0; which < FACET_COUNT; which++) {
        g_ptr_array_sort(counter.all->values[which], by_count);
        g_hash_table_unref(counter.known[which]);
    }
    return counter.all;
}

void facets_free(facets *facets)
{
    for (facet which = 0; which < FACET_COUNT; which++)
        g_ptr_array_unref(facets->values[which]);
    arena_free(facets->arena);
}

void facet_sort_by_text(GPtrArray *values)
{
    g_ptr_array_sort(values, by_text);
}

const char *facet_index(facet which)
{
    return kinds[which].index;
}

const char *facet_label(facet which)
{
    return kinds[which].label;
}

facet facet_named(const char *name)
{
    if (text_is_one_of(name, "source srugate.source rec.source"))
        return FACET_SOURCE;
    const cql_index *index = cql_index_find(name, true);
    facet which = 0;
    while (which < FACET_COUNT && !(index && g_str_equal(index->name, kinds[which].index)))
        which++;
    return which;
}

char *facet_clause(facet which, const char *value)
{
    if (which == FACET_SOURCE)
        return NULL;
    g_autoptr(arena) scratch = arena_new();
    return g_strdup(cql_clause(scratch, kinds[which].index, value));
}
