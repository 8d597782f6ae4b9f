/* How one Solr index is laid out: its schema, and which fields hold what. The config and the
 * profile say the latter. What they leave out is guessed from the names of the fields. */
#pragma once

#include "backends/solr/schema.h"
#include "backends/solr/settings.h"

/* What Solr has said about itself. It is counted by reference, atomically, and never changes. */
typedef struct {
    solr_schema *schema; /* It is NULL if Solr does not show it. */
    GPtrArray *names;    /* Those of all the fields that are known, sorted. */
    GHashTable *stored;  /* The set of those that come with a document. */
    GHashTable *texts;   /* The set of those in which the sample has text, and no number or time. */
    char *marc;          /* The field in which the sample has MARC; or NULL. */
    size_t documents;    /* How many the index has. */
} solr_survey;

/* Takes over the schema. `response` is that of a search for a few whole documents. */
solr_survey *solr_survey_new(solr_schema *schema, const json_t *response);
void solr_survey_unref(solr_survey *survey);

/* It is counted by reference, atomically, and never changes. Only `indexes` may point into the
 * settings, so a worker may use the rest after the source has been closed. */
typedef struct {
    arena *arena;
    solr_survey *survey;
    const cql_index_map *indexes;
    solr_map map;   /* Its key is never NULL. It has only the facets and sorts that can work. */
    unsigned sorts; /* A bit for each filing_field by which Solr's sort can be relied on. */
    marc_syntax syntax;
} solr_layout;

solr_layout *solr_layout_new(const solr_settings *settings, const solr_survey *survey);
solr_layout *solr_layout_ref(const solr_layout *layout);
void solr_layout_unref(solr_layout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(solr_layout, solr_layout_unref)

solr_type solr_layout_type(const solr_layout *layout, const char *field);
