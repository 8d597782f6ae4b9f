/* Finds which booleans, relations and kinds of truncation a catalogue understands. Each must pass
 * the gateway's own control, and then further ones. The further ones cost too much to ask during a
 * search. They catch a catalogue that passes the first only by finding nothing. */
#include "base/for_each.h"
#include "cli/probe/catalogue.h"
#include "cli/probe/sample.h"

#include <string.h>

#define LACKS FEATURES_BETWEEN(AND, ANCHORS)
#define TRUNCATIONS FEATURES_BETWEEN(RIGHT, MASKS)

#define WORD "{index} = \"{word}\""
#define NONSENSE "{index} = " NONSENSE_WORD

typedef struct {
    cql_feature feature;
    expectation expected;
    const char *question;
    const char *baseline;
} further_control;

static const further_control further_controls[] = {
    {FEATURE_AND, EXPECT_AS_MANY, WORD " and " WORD, WORD},
    {FEATURE_OR, EXPECT_AS_MANY, "(" NONSENSE " and " WORD ") or " WORD, WORD},
    {FEATURE_NOT, EXPECT_AS_MANY, WORD " not " NONSENSE, WORD},
    {FEATURE_PROX, EXPECT_MORE,
     "{index} = \"{first}\" prox/distance<=1/ordered {index} = \"{second}\"", NONSENSE},
    {FEATURE_RANGES, EXPECT_AS_MANY, "dc.date <= {year}", "dc.date = {year}"},
    /* Zebra may put the records without a year before all others. */
    {FEATURE_RANGES, EXPECT_NONE, "dc.date < 0007", NULL},
    {FEATURE_PHRASES, EXPECT_MORE, "{index} adj \"{first} {second}\"", NONSENSE},
    {FEATURE_EXACT, EXPECT_MORE, "{index} == \"{title}\"", NONSENSE},
    {FEATURE_ANCHORS, EXPECT_MORE, "{index} = \"^{start}\"", NONSENSE},
    {FEATURE_RIGHT, EXPECT_NONE, NONSENSE "*", NULL},
};

/* Fills in the names in braces. It gives NULL if the sample has nothing for one of them. */
static const cql_node *fill_in(catalogue_probe *self, const title_parts *titles, const char *form)
{
    g_auto(GStrv) pair = g_strsplit(titles->pair ? titles->pair : "", " ", 2);
    const char *word = self->known.word;
    const char *const values[][2] = {
        {"{index}", self->word_index}, {"{word}", word},
        {"{first}", pair[0]},          {"{second}", pair[0] ? pair[1] : NULL},
        {"{start}", titles->start},    {"{title}", titles->whole},
        {"{year}", self->year}};
    g_autoptr(GString) text = g_string_new(form);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        if (values[i][1] && *values[i][1])
            g_string_replace(text, values[i][0], values[i][1], 0);
    return strchr(text->str, '{') ? NULL : probe_session_parse(&self->session, text->str);
}

typedef struct {
    control_result result;
    const cql_node *question; /* The last that was asked. */
} feature_trial;

static feature_trial try_feature(catalogue_probe *self, const title_parts *titles,
                                 cql_feature feature)
{
    const control *first =
        control_for_feature(self->session.arena, feature, self->word_index, self->known.word);
    if (!first || (feature == FEATURE_RANGES && !self->year))
        return (feature_trial){CONTROL_UNDECIDED, NULL};
    feature_trial trial = {CONTROL_PASSED, NULL};
    for (; first && trial.result == CONTROL_PASSED; first = first->next)
        trial = (feature_trial){probe_control(self, first), first->question};
    FOR_EACH_IN (const further_control, each, further_controls, G_N_ELEMENTS(further_controls)) {
        if (each->feature != feature || trial.result != CONTROL_PASSED ||
            (feature == FEATURE_RANGES && !each->baseline && !self->profile->has_open_ranges))
            continue;
        control next = {.question = fill_in(self, titles, each->question),
                        .baseline = each->baseline ? fill_in(self, titles, each->baseline) : NULL,
                        .expected = each->expected};
        trial = (feature_trial){next.question ? probe_control(self, &next) : CONTROL_UNDECIDED,
                                next.question};
    }
    return trial;
}

bool probe_has_ranges(catalogue_probe *probe)
{
    return try_feature(probe, &(title_parts){0}, FEATURE_RANGES).result == CONTROL_PASSED;
}

/* Many SRU servers do not know adj, and take = with several words for a phrase. */
static bool has_phrases_by_equals(catalogue_probe *self, const title_parts *titles)
{
    remote_relations *relations = self->sru ? &self->sru->relations : NULL;
    if (!relations || relations->word || relations->phrase || relations->exact)
        return false;
    relations->phrase = "=";
    if (try_feature(self, titles, FEATURE_PHRASES).result != CONTROL_PASSED) {
        relations->phrase = NULL;
        return false;
    }
    proposal_set(self->proposal, "relations", "{phrase: \"=\"}");
    return true;
}

static void note_failure(catalogue_probe *self, cql_feature feature, const cql_node *question)
{
    gint64 hits = probe_session_count(&self->session, question);
    g_autofree char *text = cql_to_cql(&(cql_query){.root = question});
    const char *name = cql_feature_name(self->session.arena, feature);
    if (hits == REFUSED)
        proposal_note(self->proposal, "It fails at \"%s\". It refuses: %s", name, text);
    else
        proposal_note(self->proposal,
                      "It fails at \"%s\". It has a wrong count, %" G_GINT64_FORMAT ", for: %s",
                      name, hits, text);
}

static cql_features lacking_by_profile(const catalogue_probe *self)
{
    cql_features untruncated = self->z3950 ? z3950_settings_of(self->profile)->profile.lacking : 0;
    return self->profile->lacking | ((untruncated << FEATURE_RIGHT) & TRUNCATIONS);
}

static void propose_list(catalogue_probe *self, const char *key, cql_features features)
{
    arena *arena = self->session.arena;
    proposal_set(self->proposal, key,
                 features ? arena_printf(arena, "[%s]", cql_features_list(arena, features))
                          : "none");
}

/* A key in the config takes the place of the profile's, so it repeats what that lacks. */
static void propose_lacks(catalogue_probe *self, cql_features failed, cql_features known)
{
    cql_features offered = TRUNCATIONS & ~(failed | known);
    /* For an SRU server, `masks` stands for every kind. */
    if (self->sru && offered != TRUNCATIONS)
        offered &= ~FEATURE_BIT(MASKS);
    if (failed & ~known & LACKS)
        propose_list(self, "lacks", (failed | known) & LACKS);
    if (failed & ~known & TRUNCATIONS)
        propose_list(self, "truncation", offered);
}

/* What the profile lacks stays lacking, since it may fail in ways that no control shows. */
void probe_features(catalogue_probe *probe)
{
    arena *arena = probe->session.arena;
    title_parts titles = sample_title_parts(arena, probe->sample);
    cql_features known = lacking_by_profile(probe);
    cql_features with[CONTROL_UNDECIDED + 1] = {0};
    for (cql_feature each = FEATURE_AND; each <= FEATURE_MASKS; each++) {
        feature_trial trial = try_feature(probe, &titles, each);
        bool is_new_failure = trial.result == CONTROL_FAILED && !(known & feature_bit(each));
        if (is_new_failure && each == FEATURE_PHRASES && has_phrases_by_equals(probe, &titles))
            trial.result = CONTROL_PASSED;
        else if (is_new_failure)
            note_failure(probe, each, trial.question);
        with[trial.result] |= feature_bit(each);
    }
    proposal_note_list(probe->proposal, "Features that work",
                       cql_features_list(arena, with[CONTROL_PASSED] & ~known));
    proposal_note_list(probe->proposal,
                       "Features that pass the controls, but that the profile avoids",
                       cql_features_list(arena, with[CONTROL_PASSED] & known));
    proposal_note_list(probe->proposal, "Features not shown, for want of a sample or an index",
                       cql_features_list(arena, with[CONTROL_UNDECIDED] & ~known));
    propose_lacks(probe, with[CONTROL_FAILED], known);
}
