#include "cql/split.h"

#include "base/text/text.h"
#include "cql/facet.h"
#include "cql/simpler.h"
#include "cql/to_cql.h"
#include "cql/years.h"

/* A query with more words than this has its ISBNs sent only plainly and as they were typed. */
enum { MOST_TO_HYPHENATE = 100 };

/* While a query is being split, a branch whose `sent` is NULL stands for all records. */
typedef struct {
    arena *arena;
    const cql_abilities *catalogue;
    bool hyphenates;
} splitter;

static cql_branches split(const splitter *self, const cql_node *node);

static bool has_reserved(const char *reserved, const cql_node *node)
{
    if (node->op != CQL_CLAUSE)
        return has_reserved(reserved, node->left) || has_reserved(reserved, node->right);
    g_autoptr(arena) scratch = arena_new();
    return node->term.word_count > 0 &&
           text_matches(reserved, cql_term_joined(scratch, &node->term).text);
}

bool cql_can_send(const cql_abilities *catalogue, const cql_node *query)
{
    cql_features unwanted =
        catalogue->lacking | (catalogue->keeps_hyphens ? FEATURE_BIT(NUMBERS) : 0);
    return !(cql_features_of(query) & unwanted) && !cql_asks_availability(query) &&
           !(catalogue->reserved && has_reserved(catalogue->reserved, query)) &&
           catalogue->accepts(catalogue->context, query);
}

static bool lacks(const splitter *self, cql_features features)
{
    return self->catalogue->lacking & features;
}

static cql_branches one(const splitter *self, const cql_node *sent, const cql_node *rest)
{
    cql_branch only = {sent, rest};
    return (cql_branches){arena_memdup(self->arena, &only, sizeof only), 1};
}

/* Either side may be NULL. */
static const cql_node *both(const splitter *self, const cql_node *left, const cql_node *right)
{
    return right ? cql_join(self->arena, left, CQL_AND, right) : left;
}

static bool are_all_sent(cql_branches all)
{
    for (size_t i = 0; i < all.count; i++)
        if (!all.items[i].sent)
            return false;
    return true;
}

static bool is_exact(cql_branches all)
{
    return all.count == 1 && !all.items->rest;
}

/* Gives the branches of a wider query, with the node itself as the test of their records. */
static cql_branches split_wider(const splitter *self, const cql_node *wider, const cql_node *node)
{
    cql_branches wide = wider ? split(self, wider) : one(self, NULL, node);
    cql_branch *tested = arena_array(self->arena, cql_branch, wide.count);
    for (size_t i = 0; i < wide.count; i++)
        tested[i] = (cql_branch){wide.items[i].sent, node};
    return (cql_branches){tested, wide.count};
}

static cql_branches split_years(const splitter *self, year_range years, const cql_node *node)
{
    bool is_long = years.last - years.first >= MOST_BRANCHES / 2;
    const cql_node *list = is_long && lacks(self, FEATURE_BIT(LONG_LISTS) | FEATURE_BIT(OR))
                               ? NULL
                               : cql_list_years(self->arena, years);
    bool is_sendable =
        list && cql_can_send(self->catalogue, list->op == CQL_CLAUSE ? list : list->right);
    return is_sendable ? split(self, list) : one(self, NULL, node);
}

static bool can_send_if_closed(const splitter *self, const cql_node *node)
{
    cql_abilities catalogue = *self->catalogue;
    catalogue.lacking &= ~FEATURE_BIT(OPEN_RANGE);
    return lacks(self, FEATURE_BIT(OPEN_RANGE)) && !lacks(self, FEATURE_BIT(AND)) &&
           cql_can_send(&catalogue, node);
}

/* Closes an open range of years, with a bound that no real year is beyond. */
static const cql_node *with_both_ends(const splitter *self, const cql_node *clause)
{
    year_range years = {FIRST_YEAR, LAST_YEAR};
    cql_read_years(clause, &years);
    if (years.first == FIRST_YEAR)
        clause = both(self, clause, cql_year_clause(self->arena, ">", FIRST_YEAR));
    if (years.last == LAST_YEAR)
        clause = both(self, clause, cql_year_clause(self->arena, "<=", LAST_YEAR));
    return clause;
}

static cql_branches split_clause(const splitter *self, const cql_node *clause)
{
    if (cql_can_send(self->catalogue, clause))
        return one(self, clause, NULL);
    if (can_send_if_closed(self, clause))
        return one(self, with_both_ends(self, clause), NULL);
    year_range years;
    if (cql_read_years(clause, &years))
        return split_years(self, years, clause);
    cql_match match;
    if (!cql_read_any_clause(self->arena, clause, &match))
        return one(self, NULL, clause);
    const cql_node *same = cql_spell_out(self->arena, &match, self->hyphenates);
    if (same) {
        cql_branches spelt = split(self, same);
        return are_all_sent(spelt) ? spelt : one(self, NULL, clause);
    }
    const char *reserved = self->catalogue->reserved;
    const cql_node *plain = reserved ? cql_without_reserved(self->arena, &match, reserved) : NULL;
    return split_wider(self, plain ? plain : cql_widen(self->arena, &match), clause);
}

/* Gives the branches of one side, whose records are tested for the other side too. */
static cql_branches with_test(const splitter *self, cql_branches side, const cql_node *other)
{
    cql_branch *tested = arena_memdup(self->arena, side.items, side.count * sizeof *tested);
    for (cql_branch *each = tested; each < tested + side.count; each++)
        each->rest = both(self, each->rest, other);
    return (cql_branches){tested, side.count};
}

static cql_branches intersect(const splitter *self, const cql_node *node, cql_branches left,
                              cql_branches right)
{
    if (lacks(self, FEATURE_BIT(AND)) || left.count * right.count > MOST_BRANCHES)
        return are_all_sent(left) && (left.count <= right.count || !are_all_sent(right))
                   ? with_test(self, left, node->right)
                   : with_test(self, right, node->left);
    cql_branch *pairs = arena_array(self->arena, cql_branch, left.count * right.count);
    size_t count = 0;
    for (const cql_branch *a = left.items; a < left.items + left.count; a++)
        for (const cql_branch *b = right.items; b < right.items + right.count; b++)
            pairs[count++] =
                (cql_branch){both(self, a->sent, b->sent), both(self, a->rest, b->rest)};
    return (cql_branches){pairs, count};
}

/* Two bounds may leave few enough years to list, where each alone leaves too many. */
static bool read_both_bounds(const cql_node *node, year_range *years)
{
    year_range other;
    const cql_node *before = node->left->op == CQL_AND ? node->left->right : node->left;
    if (!cql_read_years(node->right, years) || !cql_read_years(before, &other))
        return false;
    *years = (year_range){MAX(years->first, other.first), MIN(years->last, other.last)};
    return true;
}

static cql_branches split_and(const splitter *self, const cql_node *node)
{
    year_range years;
    bool has_bounds = read_both_bounds(node, &years);
    if (has_bounds && node->left->op == CQL_CLAUSE && years.first > FIRST_YEAR &&
        years.last < LAST_YEAR && can_send_if_closed(self, node))
        return one(self, node, NULL);
    if (!has_bounds || !lacks(self, FEATURE_BIT(RANGES)))
        return intersect(self, node, split(self, node->left), split(self, node->right));
    if (node->left->op != CQL_AND)
        return split_years(self, years, node);
    const cql_node *bounds = both(self, node->left->right, node->right);
    return split_and(self, both(self, node->left->left, bounds));
}

/* What the catalogue finds exactly stays apart from what must be tested, since it may have matched
 * on something that the record does not show. */
static cql_branches split_or(const splitter *self, const cql_node *node)
{
    cql_branches left = split(self, node->left);
    cql_branches right = split(self, node->right);
    cql_branch *all = arena_array(self->arena, cql_branch, left.count + right.count);
    memcpy(all, left.items, left.count * sizeof *all);
    size_t count = left.count;
    for (const cql_branch *each = right.items; each < right.items + right.count; each++) {
        cql_branch *alike = lacks(self, FEATURE_BIT(OR)) ? all + count : all;
        while (alike < all + count && !(alike->rest == each->rest && alike->sent && each->sent))
            alike++;
        if (alike < all + count)
            alike->sent = cql_join(self->arena, alike->sent, CQL_OR, each->sent);
        else
            all[count++] = *each;
    }
    if (count <= MOST_BRANCHES)
        return (cql_branches){all, count};
    const cql_node *any = NULL;
    if (!lacks(self, FEATURE_BIT(OR)) && are_all_sent((cql_branches){all, count}))
        for (const cql_branch *each = all; each < all + count; each++)
            any = cql_join(self->arena, any, CQL_OR, each->sent);
    return one(self, any, node);
}

/* Several `not`s in a row are sent as one, with `or`. */
static cql_branches split_not(const splitter *self, const cql_node *node)
{
    cql_branches left = split(self, node->left);
    cql_branches right = split(self, node->right);
    bool can_send = is_exact(right) && !lacks(self, FEATURE_BIT(NOT) | FEATURE_BIT(OR));
    const cql_node *everything = cql_simple_clause(self->arena, "cql.allRecords", "=", "1");
    cql_branch *kept = arena_memdup(self->arena, left.items, left.count * sizeof *kept);
    for (cql_branch *each = kept; each < kept + left.count; each++) {
        if (can_send && each->sent)
            each->sent = cql_join(self->arena, each->sent, CQL_NOT, right.items->sent);
        else
            each->rest =
                cql_join(self->arena, each->rest ? each->rest : everything, CQL_NOT, node->right);
    }
    return (cql_branches){kept, left.count};
}

static const cql_node *without_prox(const splitter *self, const cql_node *node)
{
    return node->op == CQL_PROX
               ? both(self, without_prox(self, node->left), without_prox(self, node->right))
               : node;
}

static cql_branches split(const splitter *self, const cql_node *node)
{
    if (node->op == CQL_CLAUSE)
        return split_clause(self, node);
    if (node->op != CQL_PROX && !node->modifiers)
        return (node->op == CQL_AND  ? split_and
                : node->op == CQL_OR ? split_or
                                     : split_not)(self, node);
    if (cql_can_send(self->catalogue, node))
        return one(self, node, NULL);
    return split_wider(self, node->op == CQL_PROX ? without_prox(self, node) : NULL, node);
}

cql_branches cql_split(arena *arena, const cql_abilities *catalogue, const cql_node *query)
{
    splitter self = {arena, catalogue,
                     catalogue->keeps_hyphens && !(catalogue->lacking & FEATURE_BIT(LONG_LISTS)) &&
                         cql_count_words(query) <= MOST_TO_HYPHENATE};
    cql_branches all = split(&self, query);
    return are_all_sent(all) ? all : (cql_branches){0};
}
