#include "cql/sql/condition.h"

#include "base/text/fold.h"
#include "base/text/language.h"

#include <string.h>

/* The order of hits never depends on /relevant, and accents are always ignored. */
enum { SUPPORTED = OPTION_RELEVANT | OPTION_IGNORE_ACCENTS };

/* SQLite cannot be interrupted while it plans, so the number of separate SELECTs is bounded. */
enum { MAX_TESTS = 4000, MAX_PROX_ALTERNATIVES = 100 };

static const char *const comparisons[] = {
    [MATCH_LESS] = "<", [MATCH_AT_MOST] = "<=", [MATCH_AT_LEAST] = ">=", [MATCH_GREATER] = ">"};

typedef struct {
    arena *arena;
    condition_scope scope;
    diag **problem;
    size_t tests;
    size_t alternatives; /* in the prox being read */
} translator;

static const condition *keep(arena *arena, condition test)
{
    return arena_memdup(arena, &test, sizeof test);
}

const condition *condition_join(arena *arena, const condition *left, cql_operator op,
                                const condition *right)
{
    return left ? keep(arena,
                       (condition){.kind = TEST_BOOLEAN, .op = op, .left = left, .right = right})
                : right;
}

static const condition *test_pattern(arena *arena, cql_fields fields, const cql_pattern *pattern)
{
    return keep(arena, (condition){.kind = pattern->regex ? TEST_WORDS : TEST_NOTHING,
                                   .fields = fields,
                                   .pattern = *pattern});
}

const condition *condition_for_words(arena *arena, cql_fields fields, const char *text, bool whole)
{
    cql_pattern pattern;
    g_autoptr(diag) never = NULL;
    cql_pattern_for_unit(arena, &(cql_node){0}, &(cql_word){.text = text}, whole, &pattern, &never);
    return test_pattern(arena, fields, &pattern);
}

/* The spelling under which a store holds an identifier or a language, or NULL if it is none. */
static const char *stored_spelling(translator *t, const cql_match *match, const char *text)
{
    identifier_kind kind = match->clause->index->identifier;
    if (match->kind == INDEX_LANGUAGE)
        return language_marc_code(text);
    if (match->kind != INDEX_IDENTIFIER && match->kind != INDEX_ANYWHERE)
        return NULL;
    identifier id = identifier_read(t->arena, kind, text);
    return g_str_equal(id.value, text) ? NULL : id.value;
}

static bool read_pattern(translator *t, const cql_match *match, const cql_word *unit,
                         cql_pattern *pattern)
{
    bool whole = match->relation >= MATCH_EXACT || match->kind == INDEX_IDENTIFIER;
    if (!cql_pattern_for_unit(t->arena, match->clause, unit, whole, pattern, t->problem))
        return false;

    cql_word respelt = *unit;
    respelt.text = stored_spelling(t, match, unit->text);
    if (!respelt.text)
        return true;
    cql_pattern other;
    if (!cql_pattern_for_unit(t->arena, match->clause, &respelt, whole, &other, t->problem))
        return false;
    *pattern = cql_pattern_either(t->arena, pattern, &other);
    return true;
}

static const condition *test_words(translator *t, const cql_match *match, const cql_word *unit)
{
    cql_pattern pattern;
    if (!read_pattern(t, match, unit, &pattern))
        return NULL;
    return test_pattern(t->arena, match->clause->index->fields, &pattern);
}

static const condition *test_id(translator *t, const cql_match *match, const cql_word *unit)
{
    if (!strpbrk(unit->text, MASKS))
        return keep(t->arena,
                    (condition){.kind = TEST_ID, .id = arena_strdup(t->arena, unit->text)});
    cql_pattern pattern;
    if (!cql_pattern_for_id(t->arena, match->clause, unit, &pattern, t->problem))
        return NULL;
    return keep(t->arena, (condition){.kind = TEST_ID_PATTERN, .pattern = pattern});
}

static const condition *test_days(translator *t, date_span first, date_span last)
{
    return keep(t->arena, (condition){.kind = TEST_DATE, .first = first, .last = last});
}

/* A record's date is a span too, and all of it must satisfy the relation. */
static const condition *test_date(translator *t, const cql_match *match, const cql_word *unit)
{
    date_span low;
    date_span high;
    if (!cql_read_date(match, unit, &low, t->problem) ||
        !cql_read_date(match, unit + (match->relation == MATCH_WITHIN), &high, t->problem))
        return NULL;

    const date_span any = {0, ANY_DAY};
    const date_span before = {0, low.first - 1};
    const date_span after = {low.last + 1, ANY_DAY};
    const date_span until = {0, high.last};
    switch (match->relation) {
    case MATCH_LESS:
        return test_days(t, before, before);
    case MATCH_AT_MOST:
        return test_days(t, until, until);
    case MATCH_AT_LEAST:
        return test_days(t, (date_span){low.first, ANY_DAY}, any);
    case MATCH_GREATER:
        return test_days(t, after, any);
    case MATCH_UNEQUAL:
        return condition_join(t->arena, test_days(t, before, before), CQL_OR,
                              test_days(t, after, any));
    case MATCH_ENCLOSES:
        return test_days(t, (date_span){0, low.first}, (date_span){low.last, ANY_DAY});
    default:
        return test_days(t, (date_span){low.first, high.last}, until);
    }
}

static cql_bound read_bound(translator *t, const cql_match *match, cql_relation relation,
                            const cql_word *unit)
{
    const char *respelt = stored_spelling(t, match, unit->text);
    char *value = match->kind == INDEX_RECORD_ID ? g_strdup(unit->text)
                                                 : g_strchug(fold(respelt ? respelt : unit->text));
    return (cql_bound){comparisons[relation], arena_take(t->arena, value)};
}

static const condition *test_range(translator *t, const cql_match *match)
{
    bool within = match->relation == MATCH_WITHIN;
    condition test = {.kind = match->kind == INDEX_RECORD_ID ? TEST_ID_RANGE : TEST_VALUES,
                      .fields = match->clause->index->fields};
    test.bounds[0] = read_bound(t, match, within ? MATCH_AT_LEAST : match->relation, match->units);
    if (within)
        test.bounds[1] = read_bound(t, match, MATCH_AT_MOST, match->units + 1);
    return keep(t->arena, test);
}

static const condition *test_unit(translator *t, const cql_match *match, const cql_word *unit)
{
    if (++t->tests > MAX_TESTS) {
        diag_set(t->problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                 "the query comes to more than %d look-ups in a database", MAX_TESTS);
        return NULL;
    }
    if (match->kind == INDEX_DATE)
        return test_date(t, match, unit);
    if (cql_is_range(match->relation))
        return test_range(t, match);

    const condition *equal =
        (match->kind == INDEX_RECORD_ID ? test_id : test_words)(t, match, unit);
    if (!equal || match->relation != MATCH_UNEQUAL)
        return equal;
    return condition_join(t->arena, keep(t->arena, (condition){.kind = TEST_EVERYTHING}), CQL_NOT,
                          equal);
}

static bool read_clause(translator *t, const cql_node *clause, bool in_prox, cql_match *match)
{
    const cql_index *index = clause->index;
    if (!index || index->kind == INDEX_RESULT_SET ||
        (index->kind == INDEX_DATE && !t->scope.has_date) ||
        (index->kind <= INDEX_IDENTIFIER && !(index->fields & t->scope.fields)))
        return cql_refuse_index(clause, t->problem);
    return cql_read_clause(t->arena, clause, SUPPORTED, in_prox, match, t->problem);
}

static const condition *test_clause(translator *t, const cql_node *clause)
{
    cql_match match = {0};
    if (!read_clause(t, clause, false, &match))
        return NULL;
    if (match.kind == INDEX_ALL_RECORDS)
        return keep(t->arena, (condition){.kind = TEST_EVERYTHING});
    if (match.relation == MATCH_WITHIN)
        return test_unit(t, &match, match.units);

    const condition *row = NULL;
    for (size_t i = 0; i < match.unit_count; i++) {
        const condition *next = test_unit(t, &match, &match.units[i]);
        if (!next)
            return NULL;
        row = condition_join(t->arena, row, match.relation == MATCH_ANY ? CQL_OR : CQL_AND, next);
    }
    return row;
}

static bool refuse_prox_operand(translator *t, size_t position)
{
    return diag_fail(t->problem, DIAG_PROX, NULL,
                     "a database's prox joins words, phrases or up to %d alternatives of them, "
                     "unlike the operand at position %zu",
                     MAX_PROX_ALTERNATIVES, position);
}

static bool read_prox_clause(translator *t, const cql_node *clause, cql_fields *fields,
                             cql_pattern *pattern)
{
    cql_match match = {0};
    if (!read_clause(t, clause, true, &match))
        return false;
    t->alternatives += match.unit_count;
    if (match.kind > INDEX_ANYWHERE || match.relation > MATCH_EXACT ||
        (match.relation == MATCH_ALL && match.unit_count > 1) ||
        t->alternatives > MAX_PROX_ALTERNATIVES)
        return refuse_prox_operand(t, clause->term.position);

    *fields = clause->index->fields;
    *pattern = (cql_pattern){0};
    for (size_t i = 0; i < match.unit_count; i++) {
        cql_pattern next;
        if (!read_pattern(t, &match, &match.units[i], &next))
            return false;
        *pattern = cql_pattern_either(t->arena, pattern, &next);
    }
    return true;
}

/* Gives the pattern for a prox or one of its operands, and the fields in which it can be found. */
static bool read_prox(translator *t, const cql_node *node, cql_fields *fields, cql_pattern *pattern)
{
    if (node->op == CQL_CLAUSE)
        return read_prox_clause(t, node, fields, pattern);
    if (node->op != CQL_PROX && node->op != CQL_OR)
        return refuse_prox_operand(t, node->position);

    cql_proximity proximity;
    cql_fields right_fields = 0;
    cql_pattern right = {0};
    if (!cql_read_boolean(node, &proximity, t->problem) ||
        !read_prox(t, node->left, fields, pattern) ||
        !read_prox(t, node->right, &right_fields, &right))
        return false;
    if (node->op == CQL_OR ? *fields != right_fields : (*fields & right_fields) == 0)
        return diag_fail(t->problem, DIAG_INDEX_COMBINATION, NULL,
                         "prox looks within one index, at position %zu", node->position);

    *fields &= right_fields;
    if (node->op == CQL_PROX)
        return cql_pattern_near(t->arena, node, &proximity, pattern, &right, t->problem);
    *pattern = cql_pattern_either(t->arena, pattern, &right);
    return true;
}

static const condition *test_node(translator *t, const cql_node *node)
{
    if (node->op == CQL_CLAUSE)
        return test_clause(t, node);
    if (node->op == CQL_PROX) {
        cql_fields fields = 0;
        cql_pattern pattern = {0};
        t->alternatives = 0;
        return read_prox(t, node, &fields, &pattern) ? test_pattern(t->arena, fields, &pattern)
                                                     : NULL;
    }
    cql_proximity unused;
    if (!cql_read_boolean(node, &unused, t->problem))
        return NULL;
    const condition *left = test_node(t, node->left);
    const condition *right = left ? test_node(t, node->right) : NULL;
    return right ? condition_join(t->arena, left, node->op, right) : NULL;
}

const condition *condition_of(arena *arena, const cql_query *query, condition_scope scope,
                              diag **problem)
{
    return test_node(&(translator){.arena = arena, .scope = scope, .problem = problem},
                     query->root);
}

condition_scope condition_needs(const condition *condition)
{
    if (condition->kind != TEST_BOOLEAN)
        return (condition_scope){condition->fields, condition->kind == TEST_DATE};
    condition_scope left = condition_needs(condition->left);
    condition_scope right = condition_needs(condition->right);
    return (condition_scope){left.fields | right.fields, left.has_date || right.has_date};
}
