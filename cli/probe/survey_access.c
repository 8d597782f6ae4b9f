/* How to get hits from a catalogue at all, and how to get its records. */
#include "base/error.h"
#include "base/text/text.h"
#include "cli/probe/survey.h"

#include <string.h>

/* Enough to show a limit on the size of pages. */
enum { ENOUGH_HITS = DEFAULT_SOURCE_PAGE, SMALL_MESSAGE = 32 * 1024 };

static const char *const common_words[] = {"history", "library", "praha", "dejiny",
                                           "中国",    "de",      "a"};

static bool give_up(const char *what, const diag *problem, GError **error)
{
    g_autofree char *cause = problem ? diag_message(problem) : NULL;
    return error_fail(error, "%s%s%s", what, cause ? ": " : "", cause ? cause : "");
}

static bool answers(survey *self, const char *query)
{
    g_auto(outcome) result = trials_search(&self->trials, query, 0);
    return !result.problem;
}

static bool answers_with_small_messages(survey *self, const char *query, size_t count)
{
    self->z3950->message_size = SMALL_MESSAGE;
    trials_reopen(&self->trials, NULL);
    g_auto(outcome) result = trials_search(&self->trials, query, count);
    if (!result.problem && result.records->len >= MIN(count, 1)) {
        entry_set(self->entry, "message-size", "32KiB");
        return true;
    }
    self->z3950->message_size = 0;
    trials_reopen(&self->trials, NULL);
    return false;
}

static bool find_way_to_target(survey *self, const char *query, const diag *problem)
{
    if (!diag_is_about_query(problem))
        return problem->code != DIAG_AUTHENTICATION && answers_with_small_messages(self, query, 0);
    self->z3950->profile.is_minimal = true;
    if (!answers(self, query))
        return self->z3950->profile.is_minimal = false;
    entry_set(self->entry, "attributes", "minimal");
    return true;
}

/* MARC first, since it says the most. */
static GStrv schemas_to_try(const survey *self)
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

static bool find_schema(survey *self, const char *query, size_t count)
{
    g_auto(GStrv) schemas = schemas_to_try(self);
    for (char **schema = schemas; *schema; schema++) {
        self->trials.settings->schema = arena_strdup(self->trials.arena, *schema);
        g_auto(outcome) result = trials_search(&self->trials, query, count);
        if (result.problem ? diag_is_about_query(result.problem) : result.records->len >= count)
            return true;
    }
    self->trials.settings->schema = NULL;
    return false;
}

static bool find_way_to_server(survey *self, const char *query, const diag *problem)
{
    sru_settings *settings = self->sru;
    if (problem->code == DIAG_AUTHENTICATION)
        return false;
    if (problem->code == DIAG_SYSTEM && find_schema(self, query, 0))
        return true;
    for (settings->method = REMOTE_POST; settings->method <= REMOTE_SOAP; settings->method++) {
        if (answers(self, query)) {
            entry_set(self->entry, "method", settings->method == REMOTE_POST ? "post" : "soap");
            return true;
        }
    }
    settings->method = REMOTE_GET;
    settings->version = REMOTE_2_0;
    trials_reopen(&self->trials, NULL);
    entry_set(self->entry, "version", "2.0");
    return answers(self, query);
}

/* Returns the first index that it takes, having found the settings that it needs for that. */
static const char *find_way(survey *self, GError **error)
{
    static const char *const indexes[] = {"dc.title", "cql.serverChoice"};
    for (size_t i = 0;; i++) {
        const char *query = cql_clause(self->trials.arena, indexes[i], common_words[0]);
        g_auto(outcome) first = trials_search(&self->trials, query, 0);
        if (!first.problem)
            return indexes[i];
        bool is_refused = diag_is_about_query(first.problem);
        if (self->z3950 ? find_way_to_target(self, query, first.problem)
                        : !is_refused && find_way_to_server(self, query, first.problem))
            return self->z3950 || answers(self, query) ? indexes[i] : indexes[1];
        if (!is_refused || i + 1 == G_N_ELEMENTS(indexes)) {
            give_up("it cannot be searched", first.problem, error);
            return NULL;
        }
    }
}

static void try_word(survey *self, const char *word)
{
    const char *query = cql_clause(self->trials.arena, self->word_index, word);
    g_auto(outcome) result = trials_search(&self->trials, query, 0);
    if (!self->query || result.hits > self->hits) {
        self->query = query;
        self->hits = result.hits;
    }
}

bool survey_search(survey *survey, GError **error)
{
    if (!survey->z3950)
        survey->explained = explanation_of(&survey->trials);
    survey->word_index = find_way(survey, error);
    if (!survey->word_index)
        return false;
    if (survey->word)
        try_word(survey, survey->word);
    for (size_t i = 0; i < G_N_ELEMENTS(common_words) && survey->hits < ENOUGH_HITS; i++)
        try_word(survey, common_words[i]);
    return survey->hits > 0 || error_fail(error, "it answers, but no trial search found anything; "
                                                 "name a word of one of its titles with --word");
}

/* An OPAC record is the MARC 21 one with its holdings, so it is taken if it has any. */
static bool find_syntax(survey *self)
{
    static const char *const names[] = {"marc21", "unimarc", "opac", "xml"};
    g_autoptr(GString) working = g_string_new(NULL);
    const char *chosen = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        self->trials.settings->syntax = *source_syntax_named(names[i]);
        g_auto(outcome) result = trials_search(&self->trials, self->query, 1);
        const record *first = result.records->len > 0 ? result.records->pdata[0] : NULL;
        /* Some targets send what they have, whatever is asked for. */
        bool is_other = first && g_str_equal(names[i], "unimarc") &&
                        (first->is_dc || !dc_first(record_dc((record *)first), DC_TITLE));
        if (!first || is_other)
            continue;
        entry_add_item(working, names[i]);
        chosen = !chosen || first->holdings ? names[i] : chosen;
    }
    self->trials.settings->syntax =
        chosen && chosen != names[0] ? *source_syntax_named(chosen) : (source_syntax){0};
    if (chosen)
        entry_note(self->entry, "It gives records as: %s.", working->str);
    if (chosen && chosen != names[0])
        entry_set(self->entry, "syntax", chosen);
    return chosen;
}

static void find_piggyback(survey *self)
{
    g_auto(outcome) presented = trials_search(&self->trials, self->query, 1);
    self->z3950->piggybacks = true;
    g_auto(outcome) at_once = trials_search(&self->trials, self->query, 1);
    if (presented.records->len > 0 && at_once.records->len > 0 && at_once.hits == presented.hits &&
        g_strcmp0(record_id(presented.records->pdata[0]), record_id(at_once.records->pdata[0])) ==
            0)
        return;
    self->z3950->piggybacks = false;
    entry_set(self->entry, "piggyback", "false");
}

static bool take_sample(survey *self, GError **error)
{
    static const size_t sizes[] = {DEFAULT_SOURCE_PAGE, 50, 20, 10, 5, 1};
    for (size_t i = 0;; i++) {
        size_t count = MIN(sizes[i], self->hits);
        if (i > 0 && sizes[i] >= self->hits && sizes[i] > 1)
            continue;
        self->trials.settings->page_size = sizes[i];
        g_auto(outcome) result = trials_search(&self->trials, self->query, count);
        if (result.records->len == 0 && sizes[i] == 1)
            return give_up("it has hits, but gives no record that can be read", result.problem,
                           error);
        if (result.records->len == 0)
            continue;
        g_ptr_array_unref(self->sample);
        self->sample = g_steal_pointer(&result.records);
        if (i > 0 || result.most_at_once < count)
            entry_set(self->entry, "page-size",
                      arena_printf(self->trials.arena, "%zu",
                                   self->trials.settings->page_size = result.most_at_once));
        else
            entry_note(self->entry, "It gave %zu record%s at once, as asked.", count,
                       count == 1 ? "" : "s");
        return true;
    }
}

bool survey_records(survey *survey, GError **error)
{
    const source_settings *settings = survey->trials.settings;
    if (survey->z3950) {
        if (find_syntax(survey) ||
            (!survey->z3950->message_size && answers_with_small_messages(survey, survey->query, 1)))
            find_piggyback(survey);
    } else {
        g_auto(outcome) result = trials_search(&survey->trials, survey->query, 1);
        if (result.records->len == 0)
            find_schema(survey, survey->query, 1);
        if (*survey->explained.schemas)
            entry_note(survey->entry, "It lists these schemas: %s.", survey->explained.schemas);
        if (settings->schema)
            entry_set(survey->entry, "schema", entry_quote(survey->trials.arena, settings->schema));
    }
    return take_sample(survey, error);
}
