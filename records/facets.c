#include "records/facets.h"

#include "base/text/date.h"
#include "base/text/fold.h"
#include "base/text/language.h"
#include "base/text/name_forms.h"
#include "base/text/text.h"
#include "records/dc/crosswalk.h"
#include "records/links.h"

static const dc_element elements[FACET_SOURCE] = {[FACET_CREATOR] = DC_CREATOR,
                                                  [FACET_SUBJECT] = DC_SUBJECT,
                                                  [FACET_DATE] = DC_DATE,
                                                  [FACET_LANGUAGE] = DC_LANGUAGE,
                                                  [FACET_TYPE] = DC_TYPE};

/* A subject counts by its main heading, a date by its year, a language by its code, and a person
 * without dates. */
static const char *value_of(arena *arena, facet which, const char *text)
{
    date_span span;
    const char *subdivision = strstr(text, " -- ");
    if (which == FACET_SUBJECT && subdivision)
        return arena_strndup(arena, text, subdivision - text);
    if (which == FACET_DATE)
        return date_find(text, &span) ? arena_printf(arena, "%04d", span.first / DATE_YEAR) : "";
    if (which == FACET_CREATOR)
        return name_without_additions(arena, text);
    const char *code = which == FACET_LANGUAGE ? language_marc_code(text) : NULL;
    code = which == FACET_LANGUAGE && !code ? language_marc_code_of(text) : code;
    return code ? code : text;
}

bool record_is_on_shelf(const record *record, const holding_rule *map)
{
    g_autoptr(GArray) own = NULL;
    if (!record->holdings)
        record_add_holdings(record, map, &own);
    return holdings_any_available(record->holdings ? record->holdings : own);
}

static void give_availability(record *record, const char *value, facet_value_fn *take,
                              void *context)
{
    take(context, FACET_AVAILABILITY, value, facet_key(record->arena, FACET_AVAILABILITY, value));
}

static const dc_record *counted_elements(const record *record)
{
    unsigned wanted = 0;
    for (facet which = 0; which < FACET_SOURCE; which++)
        wanted |= 1U << elements[which];
    return record->dc ? record->dc : crosswalk_some_to_dc(record->marc, wanted);
}

void record_for_each_facet_value(record *record, bool is_on_shelf, facet_value_fn *take,
                                 void *context)
{
    if (record_kind_of(record) != KIND_BIBLIOGRAPHIC)
        return;
    const dc_record *dc = counted_elements(record);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (facet which = 0; which < FACET_SOURCE; which++) {
        g_hash_table_remove_all(seen);
        const dc_value *value = dc->values[elements[which]];
        for (; value; value = which == FACET_DATE ? NULL : value->next) {
            const char *text =
                value_of(record->arena, which, text_squeeze(record->arena, value->text));
            const char *key = facet_key(record->arena, which, text);
            if (*key && g_hash_table_add(seen, (char *)key))
                take(context, which, text, key);
        }
    }
    if (is_on_shelf)
        give_availability(record, AVAILABLE_ON_SHELF, take, context);
    if (record_has_full_text(record))
        give_availability(record, AVAILABLE_ONLINE, take, context);
}

const char *facet_filed(arena *arena, facet which, const char *text, const char *key)
{
    return which == FACET_CREATOR ? arena_take(arena, fold(text)) : key;
}

facet_counts *facet_counts_new(void)
{
    facet_counts *self = g_atomic_rc_box_new(facet_counts);
    self->arena = arena_new();
    self->lacking = 0;
    for (facet which = 0; which < FACET_COUNT; which++) {
        self->values[which] = g_ptr_array_new();
        self->by_key[which] = g_hash_table_new(g_str_hash, g_str_equal);
    }
    return self;
}

facet_counts *facet_counts_ref(const facet_counts *counts)
{
    return g_atomic_rc_box_acquire((facet_counts *)counts);
}

static void clear_counts(void *data)
{
    facet_counts *self = data;
    for (facet which = 0; which < FACET_COUNT; which++) {
        g_ptr_array_unref(self->values[which]);
        g_hash_table_unref(self->by_key[which]);
    }
    arena_free(self->arena);
}

void facet_counts_unref(facet_counts *counts)
{
    g_atomic_rc_box_release_full(counts, clear_counts);
}

facet_value *facet_counts_value(facet_counts *counts, facet which, const char *text,
                                const char *key)
{
    facet_value *value = g_hash_table_lookup(counts->by_key[which], key);
    if (value)
        return value;
    value = arena_array(counts->arena, facet_value, 1);
    value->text = arena_strdup(counts->arena, text);
    value->key = key == text ? value->text : arena_strdup(counts->arena, key);
    value->filed = facet_filed(counts->arena, which, value->text, value->key);
    g_hash_table_insert(counts->by_key[which], (char *)value->key, value);
    g_ptr_array_add(counts->values[which], value);
    return value;
}

size_t facet_counts_memory(const facet_counts *counts)
{
    enum { IN_ARRAY_AND_TABLE = 48 };
    size_t memory = arena_size(counts->arena);
    for (facet which = 0; which < FACET_COUNT; which++)
        memory += (size_t)counts->values[which]->len * IN_ARRAY_AND_TABLE;
    return memory;
}

void facet_counts_merge(facet_counts *counts, const facet_counts *others, bool adds_up)
{
    counts->lacking |= others->lacking;
    for (facet which = 0; which < FACET_COUNT; which++) {
        for (guint i = 0; i < others->values[which]->len; i++) {
            const facet_value *other = others->values[which]->pdata[i];
            facet_value *own = facet_counts_value(counts, which, other->text, other->key);
            if (other->count > own->count && !g_str_equal(own->text, other->text))
                own->text = arena_strdup(counts->arena, other->text);
            own->count = adds_up ? own->count + other->count : MAX(own->count, other->count);
        }
    }
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp((*(facet_value *const *)a)->filed, (*(facet_value *const *)b)->filed);
}

static int compare_counts(const void *a, const void *b)
{
    size_t one = (*(facet_value *const *)a)->count;
    size_t other = (*(facet_value *const *)b)->count;
    return one == other ? compare_texts(a, b) : one > other ? -1 : 1;
}

void facet_counts_sort(facet_counts *counts, bool by_text)
{
    for (facet which = 0; which < FACET_COUNT; which++)
        g_ptr_array_sort(counts->values[which], by_text ? compare_texts : compare_counts);
}

facet_counts *facet_counts_head(const facet_counts *counts, size_t most)
{
    facet_counts *head = facet_counts_new();
    for (facet which = 0; which < FACET_COUNT; which++) {
        for (guint i = 0; i < MIN(counts->values[which]->len, most); i++) {
            const facet_value *each = counts->values[which]->pdata[i];
            facet_counts_value(head, which, each->text, each->key)->count = each->count;
        }
    }
    return head;
}
