#include "cql/facet.h"

#include "base/text/fold.h"
#include "base/text/name_forms.h"
#include "base/text/text.h"
#include "cql/semantics.h"
#include "cql/to_cql.h"

static const struct {
    const char *index;
    const char *label;
} facets[FACET_COUNT] = {
    [FACET_CREATOR] = {"dc.creator", "Creator"},
    [FACET_SUBJECT] = {"dc.subject", "Subject"},
    [FACET_DATE] = {"dc.date", "Date"},
    [FACET_LANGUAGE] = {"dc.language", "Language"},
    [FACET_TYPE] = {"dc.type", "Type"},
    [FACET_SOURCE] = {"source", "Source"},
    [FACET_AVAILABILITY] = {"srugate.availability", "Availability"},
};

const char *facet_index(facet which)
{
    return facets[which].index;
}

const char *facet_label(facet which)
{
    return facets[which].label;
}

facet facet_named(const char *name)
{
    if (text_is_one_of(name, "source srugate.source rec.source"))
        return FACET_SOURCE;
    if (text_is_one_of(name, "availability srugate.availability"))
        return FACET_AVAILABILITY;
    const cql_index *index = cql_index_find(name, true);
    facet which = 0;
    while (which < FACET_COUNT && !(index && g_str_equal(index->name, facets[which].index)))
        which++;
    return which;
}

const char *facet_clause(arena *arena, facet which, const char *value, size_t sample_size)
{
    const char *relation =
        sample_size ? arena_printf(arena, "=/facet=%zu", sample_size) : "=/facet";
    return which == FACET_SOURCE
               ? NULL
               : cql_clause_with_relation(arena, facets[which].index, relation, value);
}

bool cql_is_facet_clause(const cql_node *node)
{
    g_autoptr(arena) scratch = arena_new();
    cql_match match;
    return node->op == CQL_CLAUSE && cql_read_any_clause(scratch, node, &match) &&
           match.options & OPTION_FACET;
}

facet cql_facet_of(const cql_node *node)
{
    if (node->op != CQL_CLAUSE || g_strcmp0(node->relation.resolved, "cql.=") != 0)
        return FACET_COUNT;
    if (cql_asks_availability(node))
        return FACET_AVAILABILITY;
    facet which = node->index && node->modifiers ? facet_named(node->index->name) : FACET_COUNT;
    return which < FACET_SOURCE && cql_is_facet_clause(node) ? which : FACET_COUNT;
}

size_t cql_facet_sample_size(const cql_node *clause)
{
    g_autoptr(arena) scratch = arena_new();
    cql_match match;
    return cql_read_any_clause(scratch, clause, &match) ? match.sample_size : 0;
}

bool cql_asks_availability(const cql_node *node)
{
    if (node->op != CQL_CLAUSE)
        return cql_asks_availability(node->left) || cql_asks_availability(node->right);
    return !node->index &&
           g_strcmp0(node->index_name.resolved, facets[FACET_AVAILABILITY].index) == 0;
}

bool cql_asks_heading(const cql_node *node)
{
    if (node->op != CQL_CLAUSE)
        return cql_asks_heading(node->left) || cql_asks_heading(node->right);
    return !node->index && g_strcmp0(node->index_name.resolved, HEADING_INDEX) == 0;
}

const char *facet_key(arena *arena, facet which, const char *text)
{
    if (which == FACET_CREATOR)
        text = name_in_direct_order(arena, name_without_additions(arena, text));
    return arena_take(arena, fold(text));
}

const char *facet_token(arena *arena, facet which, const char *key)
{
    enum { LENGTH = 13, DIGIT_BITS = 5 };
    char *token = arena_alloc(arena, LENGTH + 1);
    *token = (char)('0' + which);
    guint64 hash = text_hash(key);
    for (size_t i = 1; i < LENGTH; i++, hash >>= DIGIT_BITS)
        token[i] = "0123456789abcdefghijklmnopqrstuv"[hash % (1 << DIGIT_BITS)];
    return token;
}
