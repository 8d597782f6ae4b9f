#include "backends/catalogue/facet_samples.h"

#include "cql/facet.h"

/* A list's first round has up to this many records of a catalogue, and as many from the search for
 * the whole title. Each later round is as large as all before it, and this much more. */
enum { FIRST_ROUND = 20 };

enum { MOST_FACETS = FACET_COUNT };

/* The facets' clauses that `and` joins to a query. */
typedef struct {
    const cql_node *clauses[MOST_FACETS];
    size_t count;
} facet_clauses;

static bool is_plain_and(const cql_node *node)
{
    return node->op == CQL_AND && !node->modifiers;
}

static void collect(const cql_node *node, facet_clauses *found)
{
    if (is_plain_and(node)) {
        collect(node->left, found);
        collect(node->right, found);
    } else if (cql_facet_of(node) < FACET_SOURCE && found->count < MOST_FACETS) {
        found->clauses[found->count++] = node;
    }
}

static facet_clauses clauses_of(const cql_query *query)
{
    facet_clauses found = {0};
    collect(query->root, &found);
    return found;
}

/* Gives NULL if nothing is left. */
static const cql_node *without(arena *arena, const cql_node *node, const facet_clauses *dropped)
{
    for (size_t i = 0; i < dropped->count; i++)
        if (node == dropped->clauses[i])
            return NULL;
    if (!is_plain_and(node))
        return node;
    const cql_node *left = without(arena, node->left, dropped);
    const cql_node *right = without(arena, node->right, dropped);
    return right ? cql_join(arena, left, CQL_AND, right) : left;
}

/* In how many hits the values have been counted. */
static size_t sample_size(const catalogue *catalogue, const facet_clauses *all)
{
    size_t size = 0;
    for (size_t i = 0; i < all->count; i++) {
        size_t stated = cql_facet_sample_size(all->clauses[i]);
        size = MAX(size, stated ? stated : catalogue_settings(catalogue)->max_counted);
    }
    return size;
}

/* The samples never make a list too long to be tested or sorted. */
static size_t most_positions(const catalogue *catalogue, const source_query *asked)
{
    return MIN(catalogue_settings(catalogue)->max_filtered,
               asked->order.count > 0 ? asked->sort_limit : G_MAXSIZE);
}

bool facet_samples_are_needed(const GPtrArray *parts, const catalogue *catalogue,
                              const source_query *asked)
{
    if (asked->is_scan || asked->is_aside || catalogue->protocol->backend->counts_facets)
        return false;
    facet_clauses all = clauses_of(asked->query);
    size_t sure = 0;
    for (guint i = 0; i < parts->len; i++)
        sure = MAX(sure, part_at(parts, i)->filter ? 0 : part_at(parts, i)->hits);
    return sure < sample_size(catalogue, &all) &&
           parts_hits(parts) < most_positions(catalogue, asked);
}

typedef struct {
    GPtrArray *parts;
    catalogue *catalogue;
    cql_features lacking;
} sampler;

/* Gives the parts for the query without those clauses, whose records are tested for them. Where
 * the records are tested for more, a counted hit may have stood at any position. */
static GPtrArray *parts_without(const sampler *self, const cql_query *query,
                                const facet_clauses *dropped, size_t depth)
{
    arena *memory = arena_new();
    const cql_node *tested = NULL;
    for (size_t i = 0; i < dropped->count; i++)
        tested = cql_join(memory, tested, CQL_AND, dropped->clauses[i]);
    g_autoptr(cql_query) wider =
        cql_query_derive(query, memory, without(memory, query->root, dropped));
    g_autoptr(diag) problem = NULL;
    GPtrArray *parts = parts_new();
    bool is_sound = wider->root && parts_add(parts, self->catalogue, self->lacking,
                                             &(source_query){.query = wider}, &problem);
    for (guint i = 0; is_sound && i < parts->len; i++) {
        search_part *each = part_at(parts, i);
        each->sample_depth = each->filter ? G_MAXSIZE : depth;
        is_sound = part_add_test(each, tested, &problem);
    }
    g_ptr_array_set_size(parts, is_sound ? (int)parts->len : 0);
    return parts;
}

static void add_without(const sampler *self, const cql_query *query, const facet_clauses *dropped,
                        size_t depth)
{
    g_ptr_array_extend_and_steal(self->parts, parts_without(self, query, dropped, depth));
}

/* The whole title has been asked for only if that could be sent as it was. */
static void add_whole_title(const sampler *self, const cql_query *query,
                            const facet_clauses *dropped)
{
    g_autoptr(GPtrArray) parts = parts_without(self, query, dropped, FIRST_ROUND);
    if (parts->len == 1 && part_at(parts, 0)->sample_depth == FIRST_ROUND)
        g_ptr_array_add(self->parts, g_ptr_array_steal_index(parts, 0));
}

/* The other clauses are tested on the records in any case. */
static facet_clauses those_sent(const sampler *self, const facet_clauses *all)
{
    g_autoptr(arena) scratch = arena_new();
    cql_abilities abilities = catalogue_abilities(self->catalogue, self->lacking);
    facet_clauses sent = {0};
    for (size_t i = 0; i < all->count; i++)
        if (cql_split(scratch, &abilities, all->clauses[i]).count > 0)
            sent.clauses[sent.count++] = all->clauses[i];
    return sent;
}

/* It is not known which facet the reader chose last. Its value was counted in the list that the
 * others gave, so each is left out in turn. */
bool facet_samples_add(GPtrArray *parts, catalogue *catalogue, cql_features lacking,
                       const source_query *asked)
{
    sampler self = {parts, catalogue, lacking};
    guint before = parts->len;
    facet_clauses all = clauses_of(asked->query);
    facet_clauses sent = those_sent(&self, &all);
    if (sent.count == 0)
        return false;
    size_t depth = 2 * sample_size(catalogue, &all) + FIRST_ROUND;
    bool is_ranked = asked->order.count == 0;
    for (size_t i = 0; is_ranked && sent.count > 1 && i < sent.count; i++)
        add_without(&self, asked->query, &(facet_clauses){{sent.clauses[i]}, 1}, depth);
    if (is_ranked && asked->by_title && catalogue_settings(catalogue)->asks_for_title)
        add_whole_title(&self, asked->by_title, &sent);
    add_without(&self, asked->query, &sent, depth);
    return parts->len > before;
}

/* If the gateway has sorted all the hits, any of them may have come first. */
size_t facet_samples_limit(const GPtrArray *parts, const search_part *part, size_t hits,
                           const catalogue *catalogue, const source_query *asked)
{
    if (part->sample_depth == 0)
        return hits;
    size_t room = most_positions(catalogue, asked);
    for (guint i = 0; part_at(parts, i) != part; i++)
        room -= MIN(room, part_at(parts, i)->hits);
    bool was_sorted_whole = asked->order.count > 0 && hits <= asked->sort_limit;
    return MIN(room, was_sorted_whole ? hits : MIN(hits, part->sample_depth));
}
