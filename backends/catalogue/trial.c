#include "backends/catalogue/trial.h"

#include "backends/catalogue/controls.h"
#include "base/io/log.h"
#include "base/text/fold.h"
#include "cql/to_cql.h"

#define CONTROLLED_FEATURES FEATURES_BETWEEN(AND, MASKS)

/* A query may name any number of indexes that srugate does not know. */
enum { MOST_OTHER_INDEXES = 3 };

struct trial {
    catalogue *catalogue;
    arena *arena;       /* It is NULL until there is a control. */
    GQueue controls;    /* The first is being asked. */
    cql_features added; /* No search tries a feature twice. */
    size_t other_indexes;
    bool has_hits; /* The first control's question has been answered, and its baseline is next. */
    gint64 hits;
    bool has_had_fault; /* The first control is being asked for the second time. */
    bool has_sought_sample;
};

trial *trial_new(catalogue *catalogue)
{
    trial *self = g_new(trial, 1);
    *self = (trial){.catalogue = catalogue};
    return self;
}

void trial_free(trial *trial)
{
    g_queue_clear(&trial->controls);
    g_clear_pointer(&trial->arena, arena_free);
    g_free(trial);
}

static arena *arena_of(trial *self)
{
    return self->arena = self->arena ? self->arena : arena_new();
}

static cql_features untried(const trial *self, cql_features features)
{
    catalogue *catalogue = self->catalogue;
    return catalogue_settings(catalogue)->checks_answers
               ? features &
                     ~(self->added | catalogue->lacking | findings_controlled(catalogue->findings))
               : 0;
}

static bool add(trial *self, cql_feature feature, const control *control)
{
    self->added |= feature_bit(feature) & ~FEATURE_BIT(OTHER_INDEX);
    if (control)
        g_queue_push_tail(&self->controls, (void *)control);
    return control;
}

static const char *title_index(const trial *self)
{
    cql_features title = index_feature_bit(cql_index_find("dc.title", false));
    return catalogue_lacking(self->catalogue) & title ? "cql.serverChoice" : "dc.title";
}

static const control *control_for(trial *self, cql_feature feature)
{
    const catalogue_sample *sample = &self->catalogue->sample;
    if (feature < FEATURE_INDEX)
        return control_for_feature(arena_of(self), feature, title_index(self), sample->word);
    const cql_index *index = &cql_indexes[feature - FEATURE_INDEX];
    bool can_use_word =
        *sample->word && index->kind <= INDEX_LANGUAGE && !(index->fields & TITLE_FIELDS);
    const control *first = control_for_index(arena_of(self), &(cql_node){.index = index},
                                             can_use_word ? sample->word : NULL);
    const char *value = catalogue_sample_value(sample, index);
    /* A catalogue that keeps no hyphens would not find the ISBN as its record writes it. */
    if (value && (!index->identifier || catalogue_settings(self->catalogue)->keeps_hyphens))
        return control_for_value(arena_of(self), index, value, first);
    return first;
}

/* Indexes come first, since the other controls rely on them. */
bool trial_require(trial *trial, cql_features features)
{
    features = untried(trial, features & (CONTROLLED_FEATURES | ~(FEATURE_BIT(INDEX) - 1)));
    bool has_added = false;
    for (cql_feature each = FEATURE_COUNT; features && each-- > 0;)
        if (features & feature_bit(each))
            has_added |= add(trial, each, control_for(trial, each));
    return has_added;
}

static void doubt_index(trial *self, const doubted_index *doubt)
{
    const cql_node *clause = doubt->clause;
    cql_feature feature = cql_feature_of_index(clause->index);
    if (!clause->index &&
        (findings_on_other_index(self->catalogue->findings, clause->index_name.resolved) ||
         self->other_indexes++ >= MOST_OTHER_INDEXES))
        return;
    if (untried(self, feature_bit(feature)))
        add(self, feature, control_for_index(arena_of(self), clause, doubt->word));
}

void trial_take_doubts(trial *trial, const search_part *part, answer_doubts doubts)
{
    cql_features used = part->features;
    findings *known = trial->catalogue->findings;
    for (guint i = 0; i < doubts.indexes->len; i++)
        doubt_index(trial, &g_array_index(doubts.indexes, doubted_index, i));
    /* An `and` also seems to be misread if the parentheses around an `or` are. */
    doubts.doubted |= doubts.doubted & FEATURE_BIT(AND) ? used & FEATURE_BIT(OR) : 0;
    trial_require(trial, doubts.doubted | (doubts.inconclusive & ~findings_seen_working(known)));
    findings_note_agreement(known, part->sent, used & ~(doubts.contradicted | doubts.inconclusive),
                            doubts.records);
}

/* A profile is trusted for a system's booleans, ranges and masks, and for the indexes that it
 * names. But libraries with one system differ in how they index languages and types. */
static cql_features suspects_of_empty(const catalogue *catalogue)
{
    bool is_unknown = !catalogue->system;
    cql_features suspects = is_unknown ? FEATURE_BIT(OR) | FEATURE_BIT(NOT) | FEATURE_BIT(RANGES) |
                                             FEATURES_BETWEEN(RIGHT, MASKS)
                                       : 0;
    for (const cql_index *each = cql_indexes; each->name; each++) {
        bool varies = (each->kind == INDEX_LANGUAGE || each->fields & FIELD_BIT(TYPE)) &&
                      !cql_index_map_find(catalogue_settings(catalogue)->indexes, each->name);
        if (catalogue_sample_suits(each) && (is_unknown || varies))
            suspects |= index_feature_bit(each);
    }
    return suspects & ~findings_seen_working(catalogue->findings);
}

/* The query's first word is likely to find records. Failing that, nearly any catalogue has 2000. */
static cql_query *query_for_sample(const cql_node *node)
{
    while (node->op != CQL_CLAUSE)
        node = node->left;
    bool has_word = node->index && node->index->kind <= INDEX_ANYWHERE &&
                    !catalogue_sample_suits(node->index) && node->term.word_count > 0 &&
                    !strpbrk(node->term.words->text, MASKS);
    arena *memory = arena_new();
    return cql_query_new(
        memory, has_word ? cql_simple_clause(memory, node->index->name, "=", node->term.words->text)
                         : cql_simple_clause(memory, "cql.serverChoice", "=", "2000"));
}

cql_query *trial_doubt_empty(trial *trial, const search_part *part)
{
    const catalogue_sample *sample = &trial->catalogue->sample;
    cql_features suspects = untried(trial, part->features & suspects_of_empty(trial->catalogue));
    if (suspects && !*sample->word && !trial->has_sought_sample) {
        trial->has_sought_sample = true;
        return query_for_sample(part->sent->root);
    }
    for (const cql_index *each = cql_indexes; each->name; each++)
        if (!catalogue_sample_value(sample, each))
            suspects &= ~index_feature_bit(each);
    /* After a `not`, an index that finds everything leaves nothing. */
    if (suspects & FEATURE_BIT(NOT))
        suspects |= part->features & ~(FEATURE_BIT(INDEX) - 1);
    if (*sample->word)
        trial_require(trial, suspects);
    return NULL;
}

static void end_control(trial *self)
{
    g_queue_pop_head(&self->controls);
    self->has_hits = self->has_had_fault = false;
}

static bool is_at_made_up_index(trial *self)
{
    const control *asked = g_queue_peek_head(&self->controls);
    return self->has_hits && asked->expected == EXPECT_OTHER_COUNT;
}

/* Returns whether the control has failed. */
static bool take_count(trial *self, gint64 hits)
{
    const control *asked = g_queue_peek_head(&self->controls);
    if (asked->baseline && !self->has_hits) {
        self->has_hits = true;
        self->hits = hits;
        return false;
    }
    control_result result =
        asked->baseline ? control_judge(asked, self->hits, hits) : control_judge(asked, hits, 0);
    end_control(self);
    if (result == CONTROL_PASSED && asked->next)
        g_queue_push_head(&self->controls, (void *)asked->next);
    else if (result == CONTROL_UNDECIDED && asked->feature != FEATURE_RANGES)
        self->catalogue->sample = (catalogue_sample){0};
    else if (result != CONTROL_UNDECIDED)
        findings_note_control(self->catalogue->findings, asked->feature, asked->index,
                              result == CONTROL_PASSED);
    if (result == CONTROL_FAILED && asked->feature != FEATURE_OTHER_INDEX)
        log_line("source \"%s\" misreads %s, so it is no longer sent that",
                 self->catalogue->source.settings->name,
                 cql_feature_name(self->arena, asked->feature));
    return result == CONTROL_FAILED;
}

/* A control is not needed if another search has made it meanwhile. One that the back end cannot
 * translate shows nothing about the catalogue. */
cursor *trial_next_question(trial *trial)
{
    for (const control *next; (next = g_queue_peek_head(&trial->controls));) {
        const cql_node *query = trial->has_hits ? next->baseline : next->question;
        bool is_needed =
            !(findings_controlled(trial->catalogue->findings) & feature_bit(next->feature));
        cursor *question = is_needed ? catalogue_translate(trial->catalogue, query, NULL) : NULL;
        if (question)
            return question;
        if (is_needed && is_at_made_up_index(trial))
            take_count(trial, REFUSED);
        else
            end_control(trial);
    }
    return NULL;
}

/* A fault may be a passing one, so the control then begins again. If the fault is repeated, it is
 * the catalogue's way of refusing. Some even seem to be down at an index that they do not have. */
diag *trial_take_answer(trial *trial, const batch *answer)
{
    const control *asked = g_queue_peek_head(&trial->controls);
    const diag *problem = answer->problem;
    if (problem && problem->code == DIAG_UNAVAILABLE && !is_at_made_up_index(trial)) {
        trial->has_had_fault = false;
        return diag_copy(problem);
    }
    if (problem && !diag_is_about_query(problem) && !trial->has_had_fault) {
        trial->has_had_fault = true;
        trial->has_hits = false;
        return NULL;
    }
    bool has_failed = take_count(trial, problem ? REFUSED : (gint64)answer->hits);
    return has_failed && asked->feature == FEATURE_OTHER_INDEX
               ? diag_new(DIAG_INDEX, asked->index, "it cannot search in %s", asked->index)
               : NULL;
}
