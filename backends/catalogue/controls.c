#include "backends/catalogue/controls.h"

#include "cql/to_cql.h"
#include "cql/years.h"

enum { SHORTEST_TO_MASK = 4, EARLY_YEAR = 1000 };

/* No catalogue has this index, under its name or its use attribute. */
static const cql_index made_up_index = {.name = NONSENSE_WORD, .kind = INDEX_TEXT, .use = 9876};

static const cql_node *clause_on(arena *arena, const char *index, const char *relation,
                                 const char *written)
{
    cql_node *clause = cql_empty_clause(arena, index, relation);
    clause->term = cql_term_read(arena, arena_strdup(arena, written), 0, true);
    return clause;
}

static const char *masked(arena *arena, cql_feature feature, const char *word)
{
    int length = (int)strlen(word);
    return !g_str_is_ascii(word) || length < SHORTEST_TO_MASK ? NULL
           : feature == FEATURE_RIGHT ? arena_printf(arena, "%.*s*", length - 1, word)
           : feature == FEATURE_LEFT  ? arena_printf(arena, "*%s", word + 1)
           : feature == FEATURE_BOTH
               ? arena_printf(arena, "*%.*s*", length - 2, word + 1)
               : arena_printf(arena, "%.2s?%.*s*%s", word, length - 4, word + 3, word + length - 1);
}

/* Gives a question that has the word, and whose hits are compared with those of the word alone. */
static const cql_node *question_for(arena *arena, cql_feature feature, const char *index,
                                    const char *word)
{
    const cql_node *plain = clause_on(arena, index, "=", word);
    const cql_node *nonsense = clause_on(arena, index, "=", NONSENSE_WORD);
    switch (feature) {
    case FEATURE_AND:
        return cql_join(arena, plain, CQL_AND, nonsense);
    case FEATURE_OR:
        return cql_join(arena, nonsense, CQL_OR, plain);
    case FEATURE_NOT:
        return cql_join(arena, plain, CQL_NOT, plain);
    case FEATURE_PROX: {
        static const cql_modifier ordered = {.name = {"ordered", "cql.ordered", 0}};
        static const cql_modifier next_to = {{"distance", "cql.distance", 0}, "=", "1", &ordered};
        cql_node *twice = (cql_node *)cql_join(arena, plain, CQL_PROX, plain);
        twice->modifiers = &next_to;
        return twice;
    }
    case FEATURE_PHRASES:
        return clause_on(arena, index, "adj", arena_printf(arena, "%s %s %s", word, word, word));
    case FEATURE_EXACT:
        return clause_on(arena, index, "==", word);
    case FEATURE_ANCHORS:
        return clause_on(arena, index, "=", arena_printf(arena, "^%s", word));
    default:
        return masked(arena, feature, word)
                   ? clause_on(arena, index, "=", masked(arena, feature, word))
                   : NULL;
    }
}

/* A catalogue that drops parentheses finds the word with "(word or nonsense) and nonsense". */
static const control *control_of_grouping(arena *arena, control of_or)
{
    const cql_node *nonsense = of_or.question->left;
    of_or.question =
        cql_join(arena, cql_join(arena, of_or.baseline, CQL_OR, nonsense), CQL_AND, nonsense);
    of_or.expected = EXPECT_FEWER;
    return arena_memdup(arena, &of_or, sizeof of_or);
}

const control *control_for_feature(arena *arena, cql_feature feature, const char *title_index,
                                   const char *word)
{
    control made = {.feature = feature};
    if (feature == FEATURE_RANGES) {
        made.question = cql_year_clause(arena, ">", EARLY_YEAR);
        made.baseline = cql_year_clause(arena, "=", EARLY_YEAR);
        made.expected = EXPECT_MORE;
    } else if (*word) {
        made.question = question_for(arena, feature, title_index, word);
        made.baseline = clause_on(arena, title_index, "=", word);
        made.expected =
            feature == FEATURE_OR || feature >= FEATURE_RIGHT ? EXPECT_AS_MANY : EXPECT_FEWER;
    }
    if (made.question && feature == FEATURE_OR)
        made.next = control_of_grouping(arena, made);
    return made.question ? arena_memdup(arena, &made, sizeof made) : NULL;
}

static const cql_node *in_index_of(arena *arena, const cql_node *model, const char *word)
{
    cql_node *clause = cql_simple_clause(arena, "dc.title", "=", word);
    const char *name = model->index ? model->index->name : model->index_name.resolved;
    clause->index = model->index;
    clause->index_name.written = clause->index_name.resolved = arena_strdup(arena, name);
    clause->is_literal = true;
    return clause;
}

const control *control_for_index(arena *arena, const cql_node *clause, const char *known)
{
    cql_index_kind kind = clause->index ? clause->index->kind : INDEX_TEXT;
    if (kind >= INDEX_ALL_RECORDS)
        return NULL;
    const char *nonsense = kind == INDEX_DATE         ? "0007"
                           : kind >= INDEX_IDENTIFIER ? "9799999999987"
                                                      : NONSENSE_WORD;
    control *made = arena_array(arena, control, 2);
    made[0] = (control){.feature = cql_feature_of_index(clause->index),
                        .question = in_index_of(arena, clause, nonsense),
                        .expected = EXPECT_NONE};
    made[0].index = made[0].question->index_name.resolved;
    /* Among all words, a number finds little else than in its own index. */
    if (known && kind != INDEX_ANYWHERE && kind != INDEX_IDENTIFIER) {
        made[1] = made[0];
        made[1].question = in_index_of(arena, clause, known);
        made[1].baseline = in_index_of(arena, &(cql_node){.index = &made_up_index}, known);
        made[1].expected = EXPECT_OTHER_COUNT;
        made[0].next = &made[1];
    }
    return made;
}

const control *control_for_value(arena *arena, const cql_index *index, const char *value,
                                 const control *next)
{
    control made = {.feature = cql_feature_of_index(index),
                    .question = in_index_of(arena, &(cql_node){.index = index}, value),
                    .expected = EXPECT_SOME,
                    .next = next};
    return arena_memdup(arena, &made, sizeof made);
}

/* A catalogue that refuses a term for an index has at least looked at it. */
control_result control_judge(const control *control, gint64 hits, gint64 baseline_hits)
{
    bool passes;
    if (control->expected == EXPECT_NONE)
        passes = hits <= 0;
    else if (control->expected == EXPECT_SOME)
        passes = hits > 0;
    else if (control->expected == EXPECT_OTHER_COUNT)
        passes = hits <= 0 || hits != baseline_hits;
    else if (baseline_hits < (control->expected == EXPECT_MORE ? 0 : 1))
        return CONTROL_UNDECIDED;
    else
        passes = hits != REFUSED && (control->expected == EXPECT_FEWER  ? hits < baseline_hits
                                     : control->expected == EXPECT_MORE ? hits > baseline_hits
                                                                        : hits >= baseline_hits);
    return passes ? CONTROL_PASSED : CONTROL_FAILED;
}
