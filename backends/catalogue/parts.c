#include "backends/catalogue/parts.h"

#include "base/for_each.h"
#include "base/text/text.h"
#include "cql/facet.h"
#include "cql/to_cql.h"

/* A longer query is sent as it is, or refused. */
enum { MOST_TO_SPLIT = 200 };

static void free_part(void *data)
{
    search_part *self = data;
    if (self->cursor)
        self->cursor->source->backend->release(self->cursor);
    cql_query_unref(self->sent);
    g_free(self);
}

GPtrArray *parts_new(void)
{
    return g_ptr_array_new_with_free_func(free_part);
}

bool part_add_test(search_part *part, const cql_node *tested, diag **problem)
{
    condition_scope scope = WHOLE_RECORDS;
    scope.has_facet_values = true;
    part->rest = cql_join(part->sent->arena, part->rest, CQL_AND, tested);
    part->filter =
        condition_of(part->sent->arena, &(cql_query){.root = part->rest}, scope, problem);
    return part->filter;
}

/* It takes over the reference to `sent`. */
static bool add_part(GPtrArray *parts, catalogue *catalogue, source_query asked, cql_query *sent,
                     const cql_node *rest, diag **problem)
{
    search_part *self = g_new(search_part, 1);
    *self = (search_part){sent, cql_features_of(sent->root), .reachable = G_MAXSIZE};
    g_ptr_array_add(parts, self);
    asked.query = sent;
    asked.tested = rest;
    if (!rest || part_add_test(self, rest, problem))
        self->cursor =
            catalogue->protocol->backend->translate(catalogue->protocol, &asked, problem);
    return self->cursor;
}

static bool refuse_feature(cql_feature feature, diag **problem)
{
    static const diag_code codes[] = {
        [FEATURE_AND] = DIAG_BOOLEAN,        [FEATURE_OR] = DIAG_BOOLEAN,
        [FEATURE_NOT] = DIAG_BOOLEAN,        [FEATURE_PROX] = DIAG_PROX,
        [FEATURE_RANGES] = DIAG_RELATION,    [FEATURE_PHRASES] = DIAG_RELATION,
        [FEATURE_EXACT] = DIAG_RELATION,     [FEATURE_ANCHORS] = DIAG_ANCHOR_POSITION,
        [FEATURE_RIGHT] = DIAG_MASKING,      [FEATURE_LEFT] = DIAG_MASK_POSITION,
        [FEATURE_BOTH] = DIAG_MASK_POSITION, [FEATURE_MASKS] = DIAG_MASKING};
    g_autoptr(arena) scratch = arena_new();
    const char *name = cql_feature_name(scratch, feature);
    if (feature >= FEATURE_INDEX)
        return diag_fail(problem, DIAG_INDEX, name, "it cannot search in %s", name);
    return diag_fail(problem, codes[feature], NULL,
                     "it lacks \"%s\", and the query has no other part that it could be asked",
                     name);
}

/* Gives an index that srugate does not know and the catalogue has been found to ignore; or NULL. */
static const cql_node *find_ignored_index(const catalogue *catalogue, const cql_node *node)
{
    if (node->op != CQL_CLAUSE) {
        const cql_node *found = find_ignored_index(catalogue, node->left);
        return found ? found : find_ignored_index(catalogue, node->right);
    }
    return !node->index && findings_on_other_index(catalogue->findings,
                                                   node->index_name.resolved) == VERDICT_FAILS
               ? node
               : NULL;
}

/* The back end's own objection is the most exact, and an index is the likeliest to be the cause. */
static bool refuse(catalogue *catalogue, cql_features lacking, const cql_node *query,
                   diag **problem)
{
    if (cql_asks_availability(query))
        return diag_fail(problem, DIAG_INDEX, facet_index(FACET_AVAILABILITY),
                         "it can be narrowed to what is online or on-shelf, but only beside a "
                         "query that it can take");
    cursor *whole = catalogue_translate(catalogue, query, problem);
    if (!whole)
        return false;
    whole->source->backend->release(whole);
    cql_features missing =
        cql_features_of(query) & lacking & ~FEATURES_BETWEEN(LONG_LISTS, OPEN_RANGE);
    for (cql_feature each = FEATURE_COUNT; each-- > 0;)
        if (missing & feature_bit(each))
            return refuse_feature(each, problem);
    return diag_fail(problem, DIAG_QUERY_FEATURE, NULL,
                     "it would take some of the query's signs or words for its own syntax");
}

static bool has_rest(cql_branches all)
{
    FOR_EACH_IN (const cql_branch, each, all.items, all.count)
        if (each->rest)
            return true;
    return false;
}

/* Splits `query and facet` for a catalogue that counts its own facets. If the records of `query`
 * had to be tested, or the catalogue has no field for the facet, srugate has counted the value in
 * the records. The catalogue may know it under another name, so the hits of `query` are also tested
 * for the value. */
static cql_branches split_narrowed(arena *arena, const cql_abilities *abilities,
                                   const cql_node *root)
{
    cql_branches own = cql_split(arena, abilities, root);
    if (root->op != CQL_AND || !cql_is_facet_clause(root->right))
        return own;
    cql_branches counted = split_narrowed(arena, abilities, root->left);
    if (counted.count > 0 && !abilities->accepts(abilities->context, root->right))
        own.count = 0;
    else if (!has_rest(counted) || own.count + counted.count > MOST_BRANCHES)
        return own;
    cql_branch *all = arena_array(arena, cql_branch, own.count + counted.count);
    size_t count = 0;
    FOR_EACH_IN (const cql_branch, each, own.items, own.count)
        all[count++] = *each;
    FOR_EACH_IN (const cql_branch, each, counted.items, counted.count)
        all[count++] = (cql_branch){each->sent, cql_join(arena, each->rest, CQL_AND, root->right)};
    return (cql_branches){all, count};
}

/* If the back end refuses to have its records tested, that gives the reason in `untestable`. */
static bool add_branches(GPtrArray *parts, catalogue *catalogue, const cql_abilities *abilities,
                         source_query asked, diag **untestable)
{
    const cql_node *root = asked.query->root;
    g_autoptr(cql_query) trees = cql_query_derive(asked.query, arena_new(), root);
    bool counts_facets = catalogue->protocol->backend->counts_facets;
    cql_branches all = (counts_facets ? split_narrowed : cql_split)(trees->arena, abilities, root);
    asked.order.count = all.count > 1 ? 0 : asked.order.count;
    g_autoptr(diag) problem = NULL;
    FOR_EACH_IN (const cql_branch, each, all.items, all.count) {
        if (add_part(parts, catalogue, asked, cql_query_derive(trees, arena_new(), each->sent),
                     each->rest, &problem))
            continue;
        if (part_at(parts, parts->len - 1)->filter)
            *untestable = g_steal_pointer(&problem);
        return false;
    }
    return all.count > 0;
}

static bool accepts_any(void *context, const cql_node *node)
{
    (void)context, (void)node;
    return true;
}

bool parts_add(GPtrArray *parts, catalogue *catalogue, cql_features lacking,
               const source_query *asked, diag **problem)
{
    const cql_node *root = asked->query->root;
    const cql_node *ignored = find_ignored_index(catalogue, root);
    if (ignored)
        return cql_refuse_index(ignored, problem);

    if (asked->is_scan)
        return lacking & index_feature_bit(root->index)
                   ? cql_refuse_index(root, problem)
                   : add_part(parts, catalogue, *asked, cql_query_ref(asked->query), NULL, problem);

    guint before = parts->len;
    cql_abilities abilities = catalogue_abilities(catalogue, lacking);
    bool is_long = cql_count_words(root) > MOST_TO_SPLIT;
    cql_abilities for_whole_query = {is_long ? lacking & ~FEATURE_BIT(OPEN_RANGE) : lacking,
                                     abilities.reserved, abilities.keeps_hyphens && !is_long,
                                     accepts_any, NULL};
    g_autoptr(diag) objection = NULL;
    if (cql_can_send(&for_whole_query, root) &&
        add_part(parts, catalogue, *asked, cql_query_ref(asked->query), NULL, &objection))
        return true;
    g_ptr_array_set_size(parts, (int)before);
    g_autoptr(diag) untestable = NULL;
    if (!is_long && add_branches(parts, catalogue, &abilities, *asked, &untestable))
        return true;
    g_ptr_array_set_size(parts, (int)before);
    refuse(catalogue, lacking, root, problem);
    if (untestable) {
        g_autofree char *reason = (*problem)->reason;
        (*problem)->reason = g_strconcat(reason, "; ", untestable->reason, NULL);
    }
    return false;
}

static size_t length_of(const search_part *part)
{
    return MIN(part->hits, part->reachable);
}

part_range parts_find(const GPtrArray *parts, size_t head, size_t position)
{
    size_t offset = position - 1;
    for (guint i = 0; i < 2 * parts->len; i++) {
        bool is_head = i < parts->len;
        search_part *each = part_at(parts, is_head ? i : i - parts->len);
        if (!each->is_counted)
            return (part_range){each, 1, offset == 0 ? head : 0};
        size_t skipped = is_head ? 0 : MIN(head, length_of(each));
        size_t count = is_head ? MIN(head, length_of(each)) : length_of(each) - skipped;
        if (offset < count)
            return (part_range){each, skipped + offset + 1, count - offset};
        offset -= count;
    }
    return (part_range){0};
}

search_part *parts_uncounted(const GPtrArray *parts)
{
    for (guint i = 0; i < parts->len; i++)
        if (!part_at(parts, i)->is_counted)
            return part_at(parts, i);
    return NULL;
}

size_t parts_hits(const GPtrArray *parts)
{
    size_t hits = 0;
    for (guint i = 0; i < parts->len; i++)
        hits += part_at(parts, i)->hits;
    return hits;
}

size_t parts_reachable(const GPtrArray *parts)
{
    size_t reachable = 0;
    for (guint i = 0; i < parts->len; i++)
        reachable += length_of(part_at(parts, i));
    return reachable;
}

cql_features parts_features(const GPtrArray *parts)
{
    cql_features all = 0;
    for (guint i = 0; i < parts->len; i++)
        all |= part_at(parts, i)->features;
    return all;
}

/* A catalogue that does not name the index most likely means none of the main ones. */
static cql_features blame_indexes(cql_features used, const char *name)
{
    const cql_index *named = name ? cql_index_find(name, true) : NULL;
    if (named && used & index_feature_bit(named))
        return index_feature_bit(named);
    cql_features lesser = 0;
    for (const cql_index *each = cql_indexes; each->name; each++)
        if (!text_is_one_of(each->name, "cql.serverChoice dc.title dc.creator"))
            lesser |= index_feature_bit(each);
    return used & lesser;
}

cql_features parts_blame(const GPtrArray *parts, const diag *refusal)
{
    cql_features used = parts_features(parts);
    cql_features lists = used & FEATURE_BIT(OR) ? FEATURE_BIT(LONG_LISTS) : 0;
    switch (refusal->code) {
    case DIAG_CONTEXT_SET:
    case DIAG_INDEX:
        return blame_indexes(used, refusal->details);
    case DIAG_QUERY_TOO_LONG:
    case DIAG_TOO_MANY_BOOLEANS:
        return lists;
    case DIAG_BOOLEAN:
        return used & (FEATURES_BETWEEN(NOT, PROX)) ? used & FEATURES_BETWEEN(NOT, PROX)
                                                    : used & FEATURE_BIT(OR);
    case DIAG_MASKING:
    case DIAG_MASK_POSITION:
        return used & FEATURES_BETWEEN(LEFT, MASKS) ? used & FEATURES_BETWEEN(LEFT, MASKS)
                                                    : used & FEATURE_BIT(RIGHT);
    default:
        return refusal->code >= DIAG_SYNTAX && refusal->code <= DIAG_QUERY_FEATURE
                   ? lists | (used & FEATURES_BETWEEN(PROX, ANCHORS))
                   : 0;
    }
}

bool parts_have_filter(const GPtrArray *parts)
{
    for (guint i = 0; i < parts->len; i++)
        if (part_at(parts, i)->filter)
            return true;
    return false;
}

size_t parts_memory(const GPtrArray *parts)
{
    size_t memory = 0;
    for (guint i = 0; i < parts->len; i++) {
        const search_part *each = part_at(parts, i);
        memory +=
            sizeof *each + each->cursor->memory + (each->rest ? arena_size(each->sent->arena) : 0);
    }
    return memory;
}

char *parts_describe(const GPtrArray *parts)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++) {
        const search_part *each = part_at(parts, i);
        g_string_append(g_string_append(text, i > 0 ? "; and also " : ""), each->cursor->native);
        g_autofree char *rest = each->rest ? cql_to_cql(&(cql_query){.root = each->rest}) : NULL;
        if (rest)
            g_string_append_printf(text, "; its %srecords are tested for: %s",
                                   each->sample_depth ? "first " : "", rest);
    }
    return g_string_free(text, false);
}
