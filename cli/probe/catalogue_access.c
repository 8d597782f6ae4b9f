/* Finds the settings with which a catalogue gives hits at all, and then records. */
#include "base/error.h"
#include "base/text/text.h"
#include "cli/probe/catalogue.h"
#include "cli/probe/common_words.h"

#include <string.h>

/* A full page of hits is enough to show whether the catalogue limits its pages. */
enum { ENOUGH_HITS = DEFAULT_SOURCE_PAGE };

static bool fail_with_cause(const char *what, const diag *problem, GError **error)
{
    g_autofree char *cause = problem ? diag_message(problem) : NULL;
    return error_fail(error, "%s%s%s", what, cause ? ": " : "", cause ? cause : "");
}

static bool answers(catalogue_probe *self, const char *query)
{
    g_auto(probe_result) result = probe_session_search(&self->session, query, 0);
    return !result.problem;
}

static bool answers_with_small_messages(catalogue_probe *self, const char *query, size_t count)
{
    if (self->z3950->message_size)
        return false;
    self->z3950->message_size = SMALL_MESSAGE;
    probe_session_reopen(&self->session, NULL);
    g_auto(probe_result) result = probe_session_search(&self->session, query, count);
    if (!result.problem && result.records->len >= MIN(count, 1)) {
        proposal_set(self->proposal, "message-size", "32KiB");
        return true;
    }
    self->z3950->message_size = 0;
    probe_session_reopen(&self->session, NULL);
    return false;
}

static bool adapt_to_z3950(catalogue_probe *self, const char *query, const diag *problem)
{
    if (!diag_is_about_query(problem))
        return problem->code != DIAG_AUTHENTICATION && answers_with_small_messages(self, query, 0);
    if (self->z3950->profile.is_minimal)
        return false;
    self->z3950->profile.is_minimal = true;
    if (!answers(self, query)) {
        self->z3950->profile.is_minimal = false;
        return false;
    }
    proposal_set(self->proposal, "attributes", "minimal");
    return true;
}

/* MARC is tried first, since its records say the most. */
static GStrv schemas_to_try(const catalogue_probe *self)
{
    static const char *const kinds[] = {"marc21 marc21-xml marcxml-v1.1 usmarc",
                                        "marcxchange unimarcxchange unimarcxml unimarc cnmarcxml",
                                        "mods", "dc dublincore oai_dc srw_dc"};
    g_auto(GStrv) listed = g_strsplit(self->explained.schemas, " ", -1);
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++)
        for (char **name = listed; *name; name++)
            if (text_is_one_of(*name, kinds[kind]))
                g_strv_builder_add(found, *name);
    return *listed ? g_strv_builder_end(found)
                   : g_strsplit("info:srw/schema/1/marcxml-v1.1 usmarc mods dc", " ", -1);
}

static bool find_schema(catalogue_probe *self, const char *query, size_t count)
{
    g_auto(GStrv) schemas = schemas_to_try(self);
    for (char **schema = schemas; *schema; schema++) {
        self->session.settings->schema = arena_strdup(self->session.arena, *schema);
        g_auto(probe_result) result = probe_session_search(&self->session, query, count);
        if (result.problem ? diag_is_about_query(result.problem) : result.records->len >= count)
            return true;
    }
    self->session.settings->schema = self->profile->schema;
    return false;
}

static bool adapt_to_sru(catalogue_probe *self, const char *query, const diag *problem)
{
    sru_settings *settings = self->sru;
    if (problem->code == DIAG_AUTHENTICATION)
        return false;
    if (problem->code == DIAG_SYSTEM && find_schema(self, query, 0))
        return true;
    for (settings->method = REMOTE_POST; settings->method <= REMOTE_SOAP; settings->method++) {
        if (answers(self, query)) {
            proposal_set(self->proposal, "method",
                         settings->method == REMOTE_POST ? "post" : "soap");
            return true;
        }
    }
    settings->method = REMOTE_GET;
    settings->version = REMOTE_2_0;
    probe_session_reopen(&self->session, NULL);
    proposal_set(self->proposal, "version", "2.0");
    return answers(self, query);
}

/* Sets what the catalogue needs to answer at all, if only by refusing the query. */
static bool make_it_answer(catalogue_probe *self, GError **error)
{
    const char *query = cql_clause(self->session.arena, "dc.title", common_words[0]);
    g_auto(probe_result) first = probe_session_search(&self->session, query, 0);
    if (!first.problem)
        return true;
    bool is_refused = diag_is_about_query(first.problem);
    bool has_adapted = self->z3950 ? adapt_to_z3950(self, query, first.problem)
                                   : !is_refused && adapt_to_sru(self, query, first.problem);
    return has_adapted || is_refused ||
           fail_with_cause("it cannot be searched", first.problem, error);
}

static void try_word(catalogue_probe *self, const char *word)
{
    const char *query = cql_clause(self->session.arena, self->word_index, word);
    g_auto(probe_result) result = probe_session_search(&self->session, query, 0);
    if (!self->query || result.hits > self->hits) {
        self->query = query;
        self->hits = result.hits;
    }
}

/* How far the best attempt to search for a word has come. */
typedef enum { IS_REFUSED, FINDS_NONSENSE, FINDS_NOTHING, FINDS_WORDS } search_outcome;

static search_outcome try_words(catalogue_probe *self, diag **refusal)
{
    g_auto(probe_result) nonsense = probe_session_search(
        &self->session, cql_clause(self->session.arena, self->word_index, NONSENSE_WORD), 0);
    if (nonsense.problem && !*refusal)
        *refusal = diag_copy(nonsense.problem);
    if (nonsense.problem || nonsense.hits > 0)
        return nonsense.problem ? IS_REFUSED : FINDS_NONSENSE;
    if (self->word)
        try_word(self, self->word);
    for (size_t i = 0; i < G_N_ELEMENTS(common_words) && self->hits < ENOUGH_HITS; i++)
        try_word(self, common_words[i]);
    return self->hits > 0 ? FINDS_WORDS : FINDS_NOTHING;
}

static search_outcome try_word_index(catalogue_probe *self, const char *index, diag **refusal)
{
    const cql_index_map *before = self->session.settings->indexes;
    g_auto(GStrv) mappings = probe_index_mappings(self, index);
    search_outcome best = IS_REFUSED;
    self->word_index = index;
    for (char **mapping = mappings; *mapping && best < FINDS_NOTHING; mapping++) {
        search_outcome outcome =
            probe_map_index(self, index, *mapping) ? try_words(self, refusal) : IS_REFUSED;
        best = MAX(best, outcome);
    }
    if (best != FINDS_WORDS)
        self->session.settings->indexes = before;
    return best;
}

bool probe_search(catalogue_probe *probe, GError **error)
{
    static const char *const failures[] = {
        [IS_REFUSED] = "it cannot be searched",
        [FINDS_NONSENSE] = "it finds records even for a nonsense word; if you know which system it "
                           "runs, name that with system: in a config, and use -c",
        [FINDS_NOTHING] = "it answers, but no trial search found anything; name a word of one of "
                          "its titles with --word"};
    if (!make_it_answer(probe, error))
        return false;
    g_autoptr(diag) refusal = NULL;
    search_outcome title = try_word_index(probe, "dc.title", &refusal);
    search_outcome any =
        title == FINDS_WORDS ? title : try_word_index(probe, "cql.serverChoice", &refusal);
    search_outcome best = MAX(title, any);
    return best == FINDS_WORDS ||
           fail_with_cause(failures[best], best == IS_REFUSED ? refusal : NULL, error);
}

static bool gives_records(catalogue_probe *self)
{
    g_auto(probe_result) result = probe_session_search(&self->session, self->query, 1);
    return result.records->len > 0;
}

/* An OPAC record is the MARC 21 one with its holdings, so it is taken if it has any. */
static bool find_syntax(catalogue_probe *self)
{
    static const char *const names[] = {"marc21", "unimarc", "opac", "xml"};
    if (self->profile->syntax.name && gives_records(self))
        return true;
    g_autoptr(GString) working = g_string_new(NULL);
    const char *chosen = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        self->session.settings->syntax = *source_syntax_named(names[i]);
        g_auto(probe_result) result = probe_session_search(&self->session, self->query, 1);
        const record *first = result.records->len > 0 ? result.records->pdata[0] : NULL;
        /* Some targets send what they have, whatever is asked for. */
        bool is_other = first && g_str_equal(names[i], "unimarc") &&
                        (first->is_dc || !dc_first(record_dc((record *)first), DC_TITLE));
        if (!first || is_other)
            continue;
        proposal_add_item(working, names[i]);
        chosen = !chosen || first->holdings ? names[i] : chosen;
    }
    bool is_needed = chosen && (chosen != names[0] || self->profile->syntax.name);
    self->session.settings->syntax =
        is_needed ? *source_syntax_named(chosen) : self->profile->syntax;
    proposal_note_list(self->proposal, "It gives records as", working->str);
    if (is_needed)
        proposal_set(self->proposal, "syntax", chosen);
    return chosen;
}

static void find_piggyback(catalogue_probe *self)
{
    if (!z3950_settings_of(self->profile)->piggybacks)
        return;
    g_auto(probe_result) presented = probe_session_search(&self->session, self->query, 1);
    self->z3950->piggybacks = true;
    g_auto(probe_result) at_once = probe_session_search(&self->session, self->query, 1);
    if (presented.records->len > 0 && at_once.records->len > 0 && at_once.hits == presented.hits &&
        g_strcmp0(record_id(presented.records->pdata[0]), record_id(at_once.records->pdata[0])) ==
            0)
        return;
    self->z3950->piggybacks = false;
    proposal_set(self->proposal, "piggyback", "false");
}

static void propose_page_size(catalogue_probe *self, size_t size)
{
    self->session.settings->page_size = size;
    proposal_set(self->proposal, "page-size", arena_printf(self->session.arena, "%zu", size));
}

/* Asks for ever smaller pages, until the catalogue gives one. */
static bool take_sample(catalogue_probe *self, GError **error)
{
    const size_t sizes[] = {MIN(self->profile->page_size, DEFAULT_SOURCE_PAGE), 50, 20, 10, 5, 1};
    for (size_t i = 0;; i++) {
        size_t count = MIN(sizes[i], self->hits);
        if (i > 0 && sizes[i] >= MIN(self->hits, sizes[0]) && sizes[i] > 1)
            continue;
        self->session.settings->page_size = sizes[i];
        g_auto(probe_result) result = probe_session_search(&self->session, self->query, count);
        if (result.records->len == 0 && sizes[i] == 1)
            return fail_with_cause("it has hits, but gives no record that can be read",
                                   result.problem, error);
        if (result.records->len == 0)
            continue;
        g_ptr_array_unref(self->sample);
        self->sample = g_steal_pointer(&result.records);
        if (i > 0 || result.most_at_once < count)
            propose_page_size(self, result.most_at_once);
        else
            proposal_note(self->proposal, "It gave %zu record%s at once, as asked.", count,
                          plural_ending(count));
        return true;
    }
}

bool probe_records(catalogue_probe *probe, GError **error)
{
    const source_settings *settings = probe->session.settings;
    if (probe->z3950) {
        if (find_syntax(probe) || answers_with_small_messages(probe, probe->query, 1))
            find_piggyback(probe);
    } else {
        if (!gives_records(probe))
            find_schema(probe, probe->query, 1);
        proposal_note_list(probe->proposal, "It lists these schemas", probe->explained.schemas);
        if (g_strcmp0(settings->schema, probe->profile->schema) != 0)
            proposal_set(probe->proposal, "schema",
                         proposal_quote(probe->session.arena, settings->schema));
    }
    return take_sample(probe, error);
}
