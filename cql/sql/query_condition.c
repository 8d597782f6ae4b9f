/* Walks a query's tree to make its condition. Facets, headings and prox are read here, and the
 * terms of other clauses in term_condition.c. */
#include "base/text/text.h"
#include "cql/facet.h"
#include "cql/sql/term_condition.h"

/* The order of hits never depends on /relevant, and accents are always ignored. */
enum { SUPPORTED = OPTION_RELEVANT | OPTION_IGNORE_ACCENTS | OPTION_FACET };

/* These need a list of the source's words. */
enum { SUPPORTED_BY_STORES = OPTION_STEM | OPTION_FUZZY };

enum { MAX_PROX_ALTERNATIVES = 100 };

/* Each may take a walk through the whole thesaurus. */
enum { MAX_HEADINGS = 20 };

static bool read_clause(condition_builder *self, const cql_node *clause, bool in_prox,
                        cql_match *match)
{
    clause = scope_resolve(self->arena, self->scope, clause);
    const cql_index *index = clause->index;
    if (!index || index->kind == INDEX_RESULT_SET ||
        (index->kind == INDEX_DATE && !self->scope.has_date) ||
        (index->kind <= INDEX_IDENTIFIER && !(index->fields & self->scope.fields)))
        return cql_refuse_index(clause, self->problem);
    bool lists_words = index->kind <= INDEX_ANYWHERE && !(index->fields & SHELF_FIELDS) &&
                       (self->scope.local_indexes || self->scope.of_authorities);
    if (!cql_read_clause(self->arena, clause, SUPPORTED | (lists_words ? SUPPORTED_BY_STORES : 0),
                         in_prox, match, self->problem))
        return false;
    if (!(match->options & SUPPORTED_BY_STORES) && index != &full_text_index)
        return true;
    if (cql_is_range(match->relation))
        return cql_refuse_relation(clause, self->problem);
    self->modified_words += match->options & SUPPORTED_BY_STORES ? clause->term.word_count : 0;
    return self->modified_words <= MOST_INFLECTED ||
           diag_fail(self->problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                     "more than %d words have /stem or /fuzzy", MOST_INFLECTED);
}

/* A table must read the fields that the value is made from. */
static const condition *test_facet_token(condition_builder *self, facet which, const char *value,
                                         cql_fields made_from)
{
    const char *key = facet_key(self->arena, which, value);
    cql_fields fields = FIELD_BIT(KEYS) | (self->scope.has_facet_values ? 0 : made_from);
    condition test =
        *condition_for_words(self->arena, fields, facet_token(self->arena, which, key), false);
    test.is_of_shelf = which == FACET_AVAILABILITY && text_is_one_of(value, AVAILABLE_ON_SHELF);
    return condition_copy(self->arena, test);
}

static const condition *test_availability(condition_builder *self, const cql_node *clause)
{
    cql_match match;
    if (!term_count_test(self) ||
        !cql_read_clause(self->arena, clause, OPTION_FACET, false, &match, self->problem))
        return NULL;
    if (self->scope.of_authorities)
        cql_refuse_index(clause, self->problem);
    else if (cql_facet_of(clause) != FACET_AVAILABILITY)
        cql_refuse_relation(clause, self->problem);
    else if (!text_is_one_of(match.parts->text, AVAILABLE_ONLINE " " AVAILABLE_ON_SHELF))
        cql_refuse_term(clause, DIAG_TERM_FORMAT,
                        "the values are " AVAILABLE_ONLINE " and " AVAILABLE_ON_SHELF,
                        self->problem);
    else
        return test_facet_token(self, FACET_AVAILABILITY, match.parts->text, STANDARD_FIELDS);
    return NULL;
}

static const condition *test_heading(condition_builder *self, const cql_node *clause)
{
    cql_match match;
    condition test = {.kind = TEST_HEADING};
    if (!term_count_test(self) ||
        !cql_read_clause(self->arena, clause, 0, false, &match, self->problem))
        return NULL;
    if (++self->headings > MAX_HEADINGS)
        diag_set(self->problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                 "the query names more than %d headings", MAX_HEADINGS);
    else if (!text_is_one_of(clause->relation.resolved, "cql.= cql.== cql.exact"))
        cql_refuse_relation(clause, self->problem);
    else if (!self->scope.find_heading(self->scope.heading_context,
                                       cql_term_joined(self->arena, &clause->term).text,
                                       &test.records))
        cql_refuse_term(clause, DIAG_TERM_FORMAT, "the thesaurus has no such heading",
                        self->problem);
    else
        return condition_copy(self->arena, test);
    return NULL;
}

/* Gives NULL unless the clause narrows to a facet's value. It gives NULL too where a table's
 * database can look for the value's words, which finds no less. A span of years is counted under
 * the first, and a language's name under its code. */
static const condition *test_facet(condition_builder *self, const cql_match *match)
{
    facet which = cql_facet_of(match->clause);
    if (which == FACET_COUNT)
        return NULL;
    const char *value = cql_term_joined(self->arena, &match->clause->term).text;
    if (self->scope.has_facet_values || which == FACET_LANGUAGE)
        return test_facet_token(self, which, value, match->clause->index->fields);
    date_span year;
    return which == FACET_DATE && date_parse(value, &year)
               ? condition_for_days(self->arena, year, (date_span){0, ANY_DAY})
               : NULL;
}

static const condition *test_clause(condition_builder *self, const cql_node *clause)
{
    if (cql_asks_availability(clause))
        return test_availability(self, clause);
    if (self->scope.find_heading && cql_asks_heading(clause))
        return test_heading(self, clause);
    cql_match match = {0};
    if (!read_clause(self, clause, false, &match))
        return NULL;
    const condition *of_facet = match.options ? test_facet(self, &match) : NULL;
    if (of_facet)
        return of_facet;
    if (match.kind == INDEX_ALL_RECORDS)
        return condition_copy(self->arena, (condition){.kind = TEST_EVERYTHING});
    return term_condition(self, &match);
}

static bool refuse_prox_operand(condition_builder *self, size_t position)
{
    return diag_fail(self->problem, DIAG_PROX, NULL,
                     "a database's prox joins words, phrases or up to %d alternatives of them, "
                     "unlike the operand at position %zu",
                     MAX_PROX_ALTERNATIVES, position);
}

static bool read_prox_clause(condition_builder *self, const cql_node *clause, cql_fields *fields,
                             cql_pattern *pattern)
{
    cql_match match = {0};
    if (!read_clause(self, clause, true, &match))
        return false;
    self->alternatives += match.part_count;
    if (match.kind > INDEX_ANYWHERE || match.relation > MATCH_EXACT ||
        (match.relation == MATCH_ALL && match.part_count > 1) ||
        self->alternatives > MAX_PROX_ALTERNATIVES)
        return refuse_prox_operand(self, clause->term.position);

    *fields = match.clause->index->fields;
    *pattern = (cql_pattern){0};
    for (size_t i = 0; i < match.part_count; i++) {
        cql_pattern next;
        if (!term_pattern(self, &match, &match.parts[i], &next))
            return false;
        *pattern = cql_pattern_either(self->arena, pattern, &next);
    }
    return true;
}

/* Gives the pattern for a prox or one of its operands, and the fields in which it can be found. */
static bool read_prox(condition_builder *self, const cql_node *node, cql_fields *fields,
                      cql_pattern *pattern)
{
    if (node->op == CQL_CLAUSE)
        return read_prox_clause(self, node, fields, pattern);
    if (node->op != CQL_PROX && node->op != CQL_OR)
        return refuse_prox_operand(self, node->position);

    cql_proximity proximity;
    cql_fields right_fields = 0;
    cql_pattern right = {0};
    if (!cql_read_boolean(node, &proximity, self->problem) ||
        !read_prox(self, node->left, fields, pattern) ||
        !read_prox(self, node->right, &right_fields, &right))
        return false;
    if (node->op == CQL_OR ? *fields != right_fields : (*fields & right_fields) == 0)
        return diag_fail(self->problem, DIAG_INDEX_COMBINATION, NULL,
                         "prox looks within one index, at position %zu", node->position);

    *fields &= right_fields;
    if (node->op == CQL_PROX)
        return cql_pattern_near(self->arena, node, &proximity, pattern, &right, self->problem);
    *pattern = cql_pattern_either(self->arena, pattern, &right);
    return true;
}

static const condition *test_node(condition_builder *self, const cql_node *node)
{
    if (node->op == CQL_CLAUSE)
        return test_clause(self, node);
    if (node->op == CQL_PROX) {
        cql_fields fields = 0;
        cql_pattern pattern = {0};
        self->alternatives = 0;
        return read_prox(self, node, &fields, &pattern)
                   ? condition_for_pattern(self->arena, fields, &pattern)
                   : NULL;
    }
    cql_proximity unused;
    if (!cql_read_boolean(node, &unused, self->problem))
        return NULL;
    const condition *left = test_node(self, node->left);
    const condition *right = left ? test_node(self, node->right) : NULL;
    return right ? condition_join(self->arena, left, node->op, right) : NULL;
}

const condition *condition_of(arena *arena, const cql_query *query, condition_scope scope,
                              diag **problem)
{
    return test_node(&(condition_builder){.arena = arena, .scope = scope, .problem = problem},
                     query->root);
}
