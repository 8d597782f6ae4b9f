/* Finds the settings with which a catalogue gives hits at all, and then records. */
#include "base/error.h"
#include "base/text/text.h"
#include "cli/probe/catalogue.h"

#include <string.h>

/* A full page of hits is enough to show whether the catalogue limits its pages. */
enum { ENOUGH_HITS = DEFAULT_SOURCE_PAGE, SMALL_MESSAGE = 32 * 1024 };

static const char *const common_words[] = {"history", "library", "praha", "dejiny",
                                           "中国",    "de",      "a"};

static bool give_up(const char *what, const diag *problem, GError **error)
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
    self->z3950->profile.is_minimal = true;
    if (!answers(self, query))
        return self->z3950->profile.is_minimal = false;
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
                   : g_strsplit("info:srw/schema/1/marcxml-v1.1 mods dc", " ", -1);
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
    self->session.settings->schema = NULL;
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

/* Returns the first index that the catalogue accepts, and sets what it needs for that. */
static const char *find_word_index(catalogue_probe *self, GError **error)
{
    static const char *const indexes[] = {"dc.title", "cql.serverChoice"};
    for (size_t i = 0;; i++) {
        const char *query = cql_clause(self->session.arena, indexes[i], common_words[0]);
        g_auto(probe_result) first = probe_session_search(&self->session, query, 0);
        if (!first.problem)
            return indexes[i];
        bool is_refused = diag_is_about_query(first.problem);
        if (self->z3950 ? adapt_to_z3950(self, query, first.problem)
                        : !is_refused && adapt_to_sru(self, query, first.problem))
            return self->z3950 || answers(self, query) ? indexes[i] : indexes[1];
        if (!is_refused || i + 1 == G_N_ELEMENTS(indexes)) {
            give_up("it cannot be searched", first.problem, error);
            return NULL;
        }
    }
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

bool probe_search(catalogue_probe *probe, GError **error)
{
    if (!probe->z3950)
        probe->explained = explain_names_fetch(&probe->session);
    probe->word_index = find_word_index(probe, error);
    if (!probe->word_index)
        return false;
    if (probe->word)
        try_word(probe, probe->word);
    for (size_t i = 0; i < G_N_ELEMENTS(common_words) && probe->hits < ENOUGH_HITS; i++)
        try_word(probe, common_words[i]);
    return probe->hits > 0 || error_fail(error, "it answers, but no trial search found anything; "
                                                "name a word of one of its titles with --word");
}

/* An OPAC record is the MARC 21 one with its holdings, so it is taken if it has any. */
static bool find_syntax(catalogue_probe *self)
{
    static const char *const names[] = {"marc21", "unimarc", "opac", "xml"};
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
    self->session.settings->syntax =
        chosen && chosen != names[0] ? *source_syntax_named(chosen) : (source_syntax){0};
    if (chosen)
        proposal_note(self->proposal, "It gives records as: %s.", working->str);
    if (chosen && chosen != names[0])
        proposal_set(self->proposal, "syntax", chosen);
    return chosen;
}

static void find_piggyback(catalogue_probe *self)
{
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

static bool take_sample(catalogue_probe *self, GError **error)
{
    static const size_t sizes[] = {DEFAULT_SOURCE_PAGE, 50, 20, 10, 5, 1};
    for (size_t i = 0;; i++) {
        size_t count = MIN(sizes[i], self->hits);
        if (i > 0 && sizes[i] >= self->hits && sizes[i] > 1)
            continue;
        self->session.settings->page_size = sizes[i];
        g_auto(probe_result) result = probe_session_search(&self->session, self->query, count);
        if (result.records->len == 0 && sizes[i] == 1)
            return give_up("it has hits, but gives no record that can be read", result.problem,
                           error);
        if (result.records->len == 0)
            continue;
        g_ptr_array_unref(self->sample);
        self->sample = g_steal_pointer(&result.records);
        if (i > 0 || result.most_at_once < count)
            proposal_set(self->proposal, "page-size",
                         arena_printf(self->session.arena, "%zu",
                                      self->session.settings->page_size = result.most_at_once));
        else
            proposal_note(self->proposal, "It gave %zu record%s at once, as asked.", count,
                          count == 1 ? "" : "s");
        return true;
    }
}

bool probe_records(catalogue_probe *probe, GError **error)
{
    const source_settings *settings = probe->session.settings;
    if (probe->z3950) {
        if (find_syntax(probe) ||
            (!probe->z3950->message_size && answers_with_small_messages(probe, probe->query, 1)))
            find_piggyback(probe);
    } else {
        g_auto(probe_result) result = probe_session_search(&probe->session, probe->query, 1);
        if (result.records->len == 0)
            find_schema(probe, probe->query, 1);
        if (*probe->explained.schemas)
            proposal_note(probe->proposal, "It lists these schemas: %s.", probe->explained.schemas);
        if (settings->schema)
            proposal_set(probe->proposal, "schema",
                         proposal_quote(probe->session.arena, settings->schema));
    }
    return take_sample(probe, error);
}
