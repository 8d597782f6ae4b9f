#include "gateway/frontends/z3950/guessed_terms.h"

#include "base/for_each.h"
#include "cql/semantics.h"
#include "cql/to_cql.h"

typedef struct {
    arena *arena;
    const cql_node *any;
    bool has_optional; /* A hit may lack one of the terms. */
} term_collector;

static void add(term_collector *self, const cql_node *clause, bool is_optional)
{
    self->any = cql_join(self->arena, self->any, CQL_OR, clause);
    self->has_optional |= is_optional;
}

static void collect_clause(term_collector *self, const cql_node *clause, bool is_optional)
{
    cql_match match;
    if (g_str_is_ascii(clause->term.written) || !cql_read_any_clause(self->arena, clause, &match))
        return;
    if (match.relation == MATCH_ANY) {
        FOR_EACH_IN (const cql_word, part, match.parts, match.part_count)
            if (!g_str_is_ascii(part->text))
                add(self, cql_clause_with_word(self->arena, clause, part), true);
    } else if (match.relation == MATCH_UNEQUAL) {
        cql_node *equal = arena_memdup(self->arena, clause, sizeof *clause);
        equal->relation = (cql_name){"==", "cql.==", clause->relation.position};
        add(self, equal, true);
    } else {
        add(self, clause, is_optional);
    }
}

static void collect(term_collector *self, const cql_node *node, bool is_optional)
{
    if (node->op == CQL_CLAUSE) {
        collect_clause(self, node, is_optional);
        return;
    }
    collect(self, node->left, is_optional || node->op == CQL_OR);
    collect(self, node->right, is_optional || node->op == CQL_OR || node->op == CQL_NOT);
}

cql_query *guessed_terms_query(const cql_query *query)
{
    g_autoptr(arena) memory = arena_new();
    term_collector self = {.arena = memory};
    collect(&self, query->root, false);
    return self.has_optional ? cql_query_derive(query, g_steal_pointer(&memory), self.any) : NULL;
}
