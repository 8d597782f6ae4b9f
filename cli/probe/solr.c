/* Proposes a map for a Solr index. The back end guesses one from the names of the fields. An index
 * is approved only if it finds a sample record by a value that the record has, and finds nothing
 * for a value that no record has. */
#include "backends/solr/backend.h"
#include "backends/solr/server.h"
#include "backends/systems.h"
#include "base/error.h"
#include "base/secret.h"
#include "base/text/date.h"
#include "base/text/text.h"
#include "cli/probe/probe.h"
#include "cli/probe/proposal.h"
#include "cli/probe/session.h"

#define NO_VALUE "no sample record has a value to try"

enum { SAMPLE_SIZE = 50, MOST_TRIES = 3 };

typedef struct {
    probe_session session;
    const solr_layout *layout;
    const GPtrArray *records;
    GString *proposal;
} solr_probe;

bool probe_takes_as_solr(const source_settings *settings)
{
    return settings->backend == &backend_solr;
}

/* ---- Trying an index ---- */

static dc_element element_of(const cql_index *index)
{
    for (dc_element element = 0; element < DC_COUNT; element++)
        if (g_strcmp0(text_after(index->name, "dc."), dc_name(element)) == 0)
            return element;
    return index->kind == INDEX_ANYWHERE     ? DC_TITLE
           : index->kind == INDEX_IDENTIFIER ? DC_IDENTIFIER
                                             : DC_COUNT;
}

static const char *longest_word(arena *arena, const char *text)
{
    g_auto(GStrv) words = g_regex_split_simple("[^\\pL\\pM]+", text, 0, 0);
    const char *longest = "";
    for (char **word = words; *word; word++)
        longest = strlen(*word) > strlen(longest) ? *word : longest;
    return *longest ? arena_strdup(arena, longest) : NULL;
}

/* Gives a term by which the index should find the record; or NULL. */
static const char *term_for(arena *arena, const cql_index *index, record *sample)
{
    dc_element element = element_of(index);
    const dc_value *value = element < DC_COUNT ? record_dc(sample)->values[element] : NULL;
    while (value && index->kind == INDEX_IDENTIFIER &&
           identifier_recognise(arena, value->text).kind != index->identifier)
        value = value->next;
    if (!value || index->kind == INDEX_LANGUAGE || element == DC_TYPE || element == DC_IDENTIFIER)
        return value ? value->text : NULL;
    return (index->kind == INDEX_DATE ? date_find_year : longest_word)(arena, value->text);
}

static bool finds(solr_probe *self, const char *query)
{
    g_auto(probe_result) result = probe_session_search(&self->session, query, 0);
    return !result.problem && result.hits > 0;
}

/* Gives NULL if the index works, and otherwise why it is not approved. */
static const char *try_index(solr_probe *self, const char *name)
{
    arena *arena = self->session.arena;
    const cql_index *index = cql_index_find(name, false);
    size_t tries = 0;
    for (guint i = 0; index && i < self->records->len && tries < MOST_TRIES; i++) {
        record *sample = self->records->pdata[i];
        const char *term = record_id(sample) ? term_for(arena, index, sample) : NULL;
        tries += term != NULL;
        if (!term ||
            !finds(self, arena_printf(arena, "%s and %s", cql_clause(arena, name, term),
                                      cql_clause(arena, "rec.identifier", record_id(sample)))))
            continue;
        return finds(self,
                     cql_clause(arena, name, index->kind == INDEX_DATE ? "9876" : NONSENSE_WORD))
                   ? "it finds what is not there"
                   : NULL;
    }
    return tries > 0 ? "it did not find the records that were tried" : NO_VALUE;
}

/* ---- The proposal ---- */

static void set_item(solr_probe *self, const char *name, const char *value)
{
    arena *arena = self->session.arena;
    proposal_set(self->proposal, arena_printf(arena, "  %s", name), proposal_quote(arena, value));
}

/* The map has the last index first. */
static void propose_indexes(solr_probe *self, const cql_index_map *index)
{
    if (!index)
        return;
    propose_indexes(self, index->next);
    const char *doubt = index->renamed ? try_index(self, index->name) : NULL;
    if (doubt)
        proposal_set(self->proposal, arena_printf(self->session.arena, "  %s", index->name),
                     arena_printf(self->session.arena, "none   # Perhaps %s, but %s.",
                                  index->renamed, doubt));
    else
        set_item(self, index->name, index->renamed ? index->renamed : "none");
}

/* `names` has NULL for each field that is not to be listed. */
static void propose_fields(solr_probe *self, const char *key, const char *const *names,
                           const char *const *fields, size_t count)
{
    bool is_begun = false;
    for (size_t i = 0; i < count; i++) {
        if (!names[i] || !fields[i])
            continue;
        if (!is_begun)
            proposal_set(self->proposal, key, "");
        is_begun = true;
        set_item(self, names[i], fields[i]);
    }
}

static void propose_sorts(solr_probe *self)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (filing_field key = 0; key < FILING_FIELDS; key++)
        if (self->layout->sorts & 1U << key)
            proposal_add_item(list, source_sort_names[key]);
    propose_fields(self, "sort-fields", source_sort_names, self->layout->map.sorts, FILING_FIELDS);
    if (list->len > 0)
        proposal_set(self->proposal, "sorts", arena_printf(self->session.arena, "[%s]", list->str));
}

static void propose_map(solr_probe *self)
{
    arena *arena = self->session.arena;
    const solr_map *map = &self->layout->map;
    const char *elements[DC_COUNT];
    for (dc_element element = 0; element < DC_COUNT; element++)
        elements[element] = dc_name(element);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < self->layout->survey->names->len; i++)
        proposal_add_item(names, self->layout->survey->names->pdata[i]);
    proposal_note(self->proposal, "Its fields: %s", names->str);
    if (self->session.settings->system)
        proposal_set(self->proposal, "system", self->session.settings->system);
    proposal_set(self->proposal, "id", proposal_quote(arena, map->key));
    if (map->marc)
        proposal_set(self->proposal, "marc", proposal_quote(arena, map->marc));
    propose_fields(self, "fields", elements, map->elements, DC_COUNT);
    if (self->layout->indexes)
        proposal_set(self->proposal, "indexes", "");
    else
        proposal_note(self->proposal, "No field has a name that tells its use. Add indexes:.");
    propose_indexes(self, self->layout->indexes);
    propose_fields(self, "facets", solr_facet_names, map->facets, FACET_SOURCE);
    propose_sorts(self);
}

static void describe(solr_probe *self)
{
    arena *arena = self->session.arena;
    const solr_settings *settings = solr_settings_of(self->session.settings);
    const solr_survey *survey = self->layout->survey;
    if (!g_str_equal(settings->handler, "select"))
        proposal_set(self->proposal, "handler", proposal_quote(arena, settings->handler));
    if (settings->filter)
        proposal_set(self->proposal, "filter", proposal_quote(arena, settings->filter));
    proposal_note(self->proposal, "It has %zu documents.", survey->documents);
    if (!survey->schema)
        proposal_note(self->proposal,
                      "It does not show its schema, so only stored fields are known.");
    if (self->records->len == 0)
        proposal_note(self->proposal, "No record could be read. Add marc: or fields:.");
}

static bool take_sample(solr_probe *self, probe_result *sample, GError **error)
{
    probe_result_clear(sample);
    *sample = probe_session_search(&self->session, "cql.allRecords = 1", SAMPLE_SIZE);
    if (!sample->problem)
        return true;
    secret_hide(&sample->problem->reason, self->session.settings->secrets, NULL);
    return error_fail(error, "%s", sample->problem->reason);
}

static bool use_profile(solr_probe *self, const system_profile *profile, GError **error)
{
    probe_session *session = &self->session;
    const source_settings *settings =
        system_apply(profile, session->settings, session->arena, error);
    if (settings)
        session->source->settings = settings;
    return settings;
}

/* A profile needs no map, but a library may have changed its portal's fields. */
static void check_profile(solr_probe *self, const system_profile *profile)
{
    g_autoptr(GString) working = g_string_new(NULL);
    proposal_set(self->proposal, "system", system_name(profile));
    for (const cql_index_map *each = self->layout->indexes; each; each = each->next) {
        const char *doubt = each->renamed ? try_index(self, each->name) : NO_VALUE;
        if (!doubt)
            proposal_add_item(working, each->name);
        else if (!g_str_equal(doubt, NO_VALUE))
            proposal_note(self->proposal, "Check the fields of %s, since %s.", each->name, doubt);
    }
    proposal_note(self->proposal, "Shown to work: %s",
                  working->len > 0 ? working->str : "no index");
}

static char *propose(solr_probe *self, GError **error)
{
    const solr_server *server = (solr_server *)self->session.source;
    g_auto(probe_result) sample = {0};
    if (!take_sample(self, &sample, error))
        return NULL;
    g_autofree char *clue = solr_server_clue(server);
    const system_profile *profile =
        system_choose(self->session.settings, (system_clues){.identity = clue});
    if (profile && !(use_profile(self, profile, error) && take_sample(self, &sample, error)))
        return NULL;
    g_autoptr(solr_layout) layout = solr_layout_ref(server->layout);
    self->layout = layout;
    self->records = sample.records;
    self->proposal = proposal_new(self->session.settings);
    describe(self);
    if (profile)
        check_profile(self, profile);
    else
        propose_map(self);
    return g_string_free(self->proposal, false);
}

char *probe_solr(const config *config, const source_settings *settings, GError **error)
{
    solr_probe self = {.session = {config, arena_new(), .loop = loop_new()}};
    self.session.settings = arena_memdup(self.session.arena, settings, sizeof(solr_settings));
    char *proposal = probe_session_reopen(&self.session, error) ? propose(&self, error) : NULL;
    probe_session_clear(&self.session);
    return proposal;
}
