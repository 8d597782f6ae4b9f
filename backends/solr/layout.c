#include "backends/solr/layout.h"

#include "backends/solr/documents.h"
#include "backends/solr/guess.h"
#include "base/text/text_array.h"

/* An index with more fields than this is known by only some of them. */
enum { MOST_NAMES = 2000 };

static bool is_text(const json_t *value)
{
    const char *first = json_string_value(json_is_array(value) ? json_array_get(value, 0) : value);
    return first && !g_str_has_suffix(first, "Z");
}

static void note_document(solr_survey *self, json_t *document)
{
    const char *name;
    json_t *value;
    json_object_foreach (document, name, value) {
        if (g_hash_table_size(self->stored) == MOST_NAMES || !solr_is_field_name(name))
            continue;
        g_hash_table_add(self->stored, g_strdup(name));
        if (is_text(value))
            g_hash_table_add(self->texts, g_strdup(name));
        if (!self->marc && solr_value_is_marc(value))
            self->marc = g_strdup(name);
    }
}

solr_survey *solr_survey_new(solr_schema *schema, const json_t *response)
{
    solr_survey *self = g_atomic_rc_box_new(solr_survey);
    *self = (solr_survey){schema, g_ptr_array_new_with_free_func(g_free),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          .documents = json_integer_value(json_object_get(response, "numFound"))};
    const json_t *documents = json_object_get(response, "docs");
    for (size_t i = 0; i < json_array_size(documents); i++)
        note_document(self, json_array_get(documents, i));

    const GPtrArray *listed = solr_schema_names(schema);
    for (guint i = 0; listed && i < listed->len; i++) {
        char *name = listed->pdata[i];
        if (solr_schema_type(schema, name).is_stored)
            g_hash_table_add(self->stored, g_strdup(name));
        else if (!g_hash_table_contains(self->stored, name))
            g_ptr_array_add(self->names, g_strdup(name));
    }
    g_autoptr(GList) stored = g_hash_table_get_keys(self->stored);
    for (const GList *each = stored; each; each = each->next)
        g_ptr_array_add(self->names, g_strdup(each->data));
    g_ptr_array_sort(self->names, text_array_compare);
    return self;
}

static void clear_survey(void *data)
{
    solr_survey *self = data;
    g_clear_pointer(&self->schema, solr_schema_free);
    g_ptr_array_unref(self->names);
    g_hash_table_unref(self->stored);
    g_hash_table_unref(self->texts);
    g_free(self->marc);
}

void solr_survey_unref(solr_survey *survey)
{
    g_atomic_rc_box_release_full(survey, clear_survey);
}

/* ---- The layout ---- */

solr_type solr_layout_type(const solr_layout *layout, const char *field)
{
    const solr_survey *survey = layout->survey;
    return survey->schema ? solr_schema_type(survey->schema, field)
                          : (solr_type){.has_text = g_hash_table_contains(survey->texts, field)};
}

static void fill_in(arena *arena, const char **texts, const char *const *given,
                    const char *const *guessed, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *chosen = given[i] ? given[i] : guessed ? guessed[i] : NULL;
        texts[i] = chosen ? arena_strdup(arena, chosen) : NULL;
    }
}

static const char *first_field_of(const solr_layout *self, const char *index)
{
    const cql_index_map *mapped = cql_index_map_find(self->indexes, index);
    return mapped && mapped->renamed ? solr_first_field(self->arena, mapped->renamed) : NULL;
}

/* A field of words would be counted and sorted word by word. */
static bool has_whole_values(const solr_layout *self, const char *field, solr_kind last)
{
    solr_kind kind = solr_layout_type(self, field).kind;
    return kind != SOLR_WORDS && kind <= last;
}

static void keep_what_works(solr_layout *self)
{
    solr_map *map = &self->map;
    map->facets[FACET_DATE] = first_field_of(self, "dc.date");
    map->facets[FACET_LANGUAGE] = first_field_of(self, "dc.language");
    for (facet which = 0; which < FACET_SOURCE; which++)
        if (map->facets[which] && !has_whole_values(self, map->facets[which], SOLR_NUMBER))
            map->facets[which] = NULL;
    for (filing_field key = 0; key < FILING_FIELDS; key++) {
        const char *field = map->sorts[key];
        if (!field || !has_whole_values(self, field, SOLR_TIME) ||
            solr_layout_type(self, field).is_repeated) {
            map->sorts[key] = NULL;
            self->sorts &= ~(1U << key);
        }
    }
}

solr_layout *solr_layout_new(const solr_settings *settings, const solr_survey *survey)
{
    const solr_map *given = &settings->map;
    bool guesses_indexes = !settings->common.indexes;
    bool guesses_records = !given->marc && !solr_map_has_elements(given);
    solr_layout *self = g_atomic_rc_box_new(solr_layout);
    *self = (solr_layout){arena_new(), g_atomic_rc_box_acquire((solr_survey *)survey),
                          settings->common.indexes,
                          .sorts = settings->common.sorts | guesses_indexes << FILE_BY_DATE,
                          .syntax = settings->common.syntax.marc};
    arena *arena = self->arena;
    solr_map *map = &self->map;
    solr_map guess = {.key = solr_schema_key(survey->schema), .marc = survey->marc};
    if (guesses_indexes)
        self->indexes = solr_guess_indexes(arena, survey->schema, survey->names, &guess);
    if (guesses_records)
        solr_guess_elements(arena, survey->names, survey->stored, &guess);

    map->key = arena_strdup(arena, given->key ? given->key : guess.key ? guess.key : "id");
    fill_in(arena, &map->marc, &given->marc, guesses_records ? &guess.marc : NULL, 1);
    fill_in(arena, map->elements, given->elements, guess.elements, DC_COUNT);
    fill_in(arena, map->facets, given->facets, guess.facets, FACET_SOURCE);
    fill_in(arena, map->sorts, given->sorts, guess.sorts, FILING_FIELDS);
    keep_what_works(self);
    return self;
}

solr_layout *solr_layout_ref(const solr_layout *layout)
{
    return g_atomic_rc_box_acquire((solr_layout *)layout);
}

static void clear_layout(void *data)
{
    solr_layout *self = data;
    solr_survey_unref(self->survey);
    arena_free(self->arena);
}

void solr_layout_unref(solr_layout *layout)
{
    g_atomic_rc_box_release_full(layout, clear_layout);
}
