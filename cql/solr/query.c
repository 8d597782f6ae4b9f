#include "cql/solr/query.h"

#include "base/for_each.h"
#include "base/text/text_array.h"
#include "cql/solr/fields.h"
#include "cql/solr/identifiers.h"
#include "cql/solr/languages.h"
#include "cql/solr/words.h"
#include "cql/solr/years.h"

static const char *write_part(solr_writer *w, const cql_match *match, solr_fields fields,
                              const cql_word *part)
{
    g_autoptr(GPtrArray) any = g_ptr_array_new();
    if (part->at_start || part->at_end)
        cql_refuse_term(match->clause, DIAG_ANCHORING, "Solr takes no ^", w->problem);
    if (match->kind == INDEX_LANGUAGE)
        solr_add_languages(w, any, match, fields, part->text);
    else if (match->kind == INDEX_IDENTIFIER)
        solr_add_identifiers(w, any, match, fields, part->text);
    else if (match->kind != INDEX_RECORD_ID)
        solr_add_texts(w, any, match, fields, part->text);
    else
        FOR_EACH_IN (const solr_field, field, fields.items, fields.count)
            solr_add_value(w, any, match, field, part->text, false);
    if (match->kind == INDEX_ANYWHERE)
        solr_add_standard_number(w, any, match, part->text);
    if (any->len == 0)
        cql_refuse_index(match->clause, w->problem);
    return solr_join(w, any, " OR ");
}

static const char *write_match(solr_writer *w, const cql_match *match)
{
    solr_fields fields = solr_fields_of_clause(w, match);
    bool is_date = match->kind == INDEX_DATE;
    if (fields.count > 0 && !is_date && cql_is_range(match->relation))
        cql_refuse_relation(match->clause, w->problem);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    size_t count = match->relation == MATCH_WITHIN ? 1 : match->part_count;
    for (size_t i = 0; i < count && !*w->problem && w->terms <= SOLR_MOST_TERMS; i++)
        text_array_add_once(
            parts, (is_date ? solr_write_years : write_part)(w, match, fields, &match->parts[i]));
    const char *found = solr_join(w, parts, match->relation == MATCH_ANY ? " OR " : " AND ");
    /* A group that only excludes finds nothing. */
    return match->relation == MATCH_UNEQUAL && !is_date
               ? arena_printf(w->arena, "(*:* AND NOT %s)", found)
               : found;
}

/* The value may be one that Solr has counted, or one from any record. So it is looked for both in
 * the facet's field and as plain words. */
static const char *write_facet(solr_writer *w, const cql_match *match, const char *counted)
{
    const char *value = cql_term_joined(w->arena, &match->clause->term).text;
    g_autofree char *decomposed = g_utf8_normalize(value, -1, G_NORMALIZE_NFD);
    g_autoptr(GPtrArray) any = g_ptr_array_new();
    solr_field field = {solr_escape(w, counted, "-"), .boost = ""};
    solr_refuse_masks(w, match, value);
    solr_add_term(w, any, &field, solr_quote(w, value));
    solr_add_term(w, any, &field, solr_quote(w, decomposed));
    w->may_find_more = true;
    if (solr_fields_for(w, match->clause->index->name))
        text_array_add_once(any, write_match(w, match));
    else
        solr_check_is_known(w, match, solr_join(w, any, " OR "));
    w->may_find_more = false;
    return solr_join(w, any, " OR ");
}

static const char *write_clause(solr_writer *w, const cql_node *clause)
{
    cql_match match;
    if (!cql_read_clause(w->arena, clause, OPTION_RELEVANT | OPTION_FACET, false, &match,
                         w->problem))
        return "";
    if (match.kind == INDEX_ALL_RECORDS)
        return "*:*";
    bool is_facet = match.options & OPTION_FACET && clause->index && match.relation <= MATCH_ALL;
    facet which = is_facet ? facet_named(clause->index->name) : FACET_COUNT;
    const char *counted = which < FACET_SOURCE ? w->target->facets[which] : NULL;
    /* Without a field, the value has been counted in the MARC, of which Solr may index less. */
    if (which < FACET_SOURCE && !counted && w->target->has_marc)
        diag_set(w->problem, DIAG_RELATION_AND_INDEX, NULL, "Solr has no field for the facet %s",
                 facet_index(which));
    return counted && match.kind <= INDEX_NAME ? write_facet(w, &match, counted)
                                               : write_match(w, &match);
}

/* Solr gives its booleans no precedence, so only a run of the same one goes without brackets. */
static void write_node(solr_writer *w, GString *out, const cql_node *node, bool is_grouped)
{
    static const char *const booleans[] = {
        [CQL_AND] = " AND ", [CQL_OR] = " OR ", [CQL_NOT] = " AND NOT "};
    if (*w->problem || w->terms > SOLR_MOST_TERMS)
        return;
    if (node->op == CQL_CLAUSE) {
        g_string_append(out, write_clause(w, node));
    } else if (node->op == CQL_PROX) {
        diag_set(w->problem, DIAG_PROX, NULL, "Solr cannot count the words between two others");
    } else if (cql_read_boolean(node, &(cql_proximity){0}, w->problem)) {
        write_node(w, g_string_append(out, is_grouped ? "(" : ""), node->left,
                   node->left->op != node->op);
        write_node(w, g_string_append(out, booleans[node->op]), node->right, true);
        g_string_append(out, is_grouped ? ")" : "");
    }
}

char *cql_to_solr(const cql_query *query, const solr_target *target, GPtrArray *controls,
                  diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    diag *refusal = NULL;
    solr_writer w = {scratch, target, controls, .problem = &refusal};
    write_node(&w, out, query->root, false);
    if (w.terms > SOLR_MOST_TERMS)
        diag_set(&refusal, DIAG_TOO_MANY_BOOLEANS, NULL, "Solr takes at most %d terms",
                 SOLR_MOST_TERMS);
    if (!refusal)
        return g_strdup(out->str);
    diag_move(problem, refusal);
    return NULL;
}
