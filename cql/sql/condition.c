#include "cql/sql/condition.h"

condition_scope scope_of_books(const local_indexes *indexes)
{
    return (condition_scope){.fields = ALL_FIELDS | FIELD_BIT(TEXT),
                             .has_date = true,
                             .has_facet_values = true,
                             .local_indexes = indexes ? indexes : &default_local_indexes};
}

const cql_node *scope_resolve(arena *arena, condition_scope scope, const cql_node *clause)
{
    const cql_index *index = scope.of_authorities ? local_index_of_authorities(arena, clause)
                             : scope.local_indexes
                                 ? local_index_of_books(arena, scope.local_indexes, clause)
                                 : clause->index;
    if (index == clause->index)
        return clause;
    cql_node *resolved = arena_memdup(arena, clause, sizeof *clause);
    resolved->index = index;
    return resolved;
}

const condition *condition_copy(arena *arena, condition test)
{
    return arena_memdup(arena, &test, sizeof test);
}

const condition *condition_join(arena *arena, const condition *left, cql_operator op,
                                const condition *right)
{
    return left ? condition_copy(
                      arena,
                      (condition){.kind = TEST_BOOLEAN, .op = op, .left = left, .right = right})
                : right;
}

const condition *condition_for_pattern(arena *arena, cql_fields fields, const cql_pattern *pattern)
{
    return condition_copy(arena, (condition){.kind = pattern->regex ? TEST_WORDS : TEST_NOTHING,
                                             .fields = fields,
                                             .pattern = *pattern});
}

const condition *condition_for_words(arena *arena, cql_fields fields, const char *text, bool whole)
{
    cql_pattern pattern;
    g_autoptr(diag) never = NULL;
    cql_pattern_for_part(arena, &(cql_node){0}, &(cql_word){.text = text}, whole, &pattern, &never);
    return condition_for_pattern(arena, fields, &pattern);
}

const condition *condition_for_days(arena *arena, date_span first, date_span last)
{
    return condition_copy(arena, (condition){.kind = TEST_DATE, .first = first, .last = last});
}

const condition *condition_for_authorities(arena *arena, const condition *of_books)
{
    condition test = *of_books;
    test.fields = fields_of_authorities(of_books->fields);
    if (test.kind == TEST_BOOLEAN) {
        test.left = condition_for_authorities(arena, test.left);
        test.right = condition_for_authorities(arena, test.right);
    } else if (of_books->fields && !test.fields) {
        test.kind = TEST_NOTHING;
    }
    return condition_copy(arena, test);
}

condition_scope condition_needs(const condition *condition)
{
    if (condition->kind != TEST_BOOLEAN)
        return (condition_scope){.fields = condition->fields,
                                 .has_date = condition->kind == TEST_DATE};
    condition_scope left = condition_needs(condition->left);
    condition_scope right = condition_needs(condition->right);
    return (condition_scope){.fields = left.fields | right.fields,
                             .has_date = left.has_date || right.has_date};
}
