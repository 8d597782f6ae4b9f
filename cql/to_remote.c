#include "cql/to_remote.h"

#include "base/text/fold.h"
#include "base/text/language.h"
#include "base/text/text.h"
#include "cql/meaning.h"
#include "cql/to_cql.h"

#include <string.h>

typedef struct {
    GString *out;
    GString *assignments; /* of prefixes, to stand before the query */
    unsigned assigned;
    arena *arena;
    const cql_index_map *map;
    cql_edition edition;
    diag **problem;
    const char *index; /* of the clause being written; NULL for a bare term */
} writer;

/* A name in a context set that srugate does not know gets a prefix of its own. */
static const char *spell_name(writer *w, const cql_name *name)
{
    const char *resolved = name->resolved;
    const char *end = strrchr(resolved, '}');
    if (*resolved != '{' || !end)
        return g_ascii_strcasecmp(resolved, name->written) == 0 ? name->written : resolved;
    g_string_append_printf(w->assignments, "> x%u = \"%.*s\" ", ++w->assigned,
                           (int)(end - resolved - 1), resolved + 1);
    return arena_printf(w->arena, "x%u.%s", w->assigned, end + 1);
}

static const char *spell_keyword(writer *w, const cql_name *name)
{
    return strchr(name->written, '.') && !text_after(name->resolved, "cql.") ? spell_name(w, name)
           : strrchr(name->written, '.') ? strrchr(name->written, '.') + 1
                                         : name->written;
}

static void write_modifiers(writer *w, const cql_modifier *modifier)
{
    for (; modifier; modifier = modifier->next) {
        g_string_append_c(w->out, '/');
        cql_write_text(w->out, spell_keyword(w, &modifier->name));
        if (modifier->comparison) {
            g_string_append(w->out, modifier->comparison);
            cql_write_text(w->out, modifier->value);
        }
    }
}

static bool choose_index(writer *w, const cql_node *clause)
{
    const cql_index *known = clause->index;
    const cql_index_map *mapped =
        cql_index_map_find(w->map, known ? known->name : clause->index_name.resolved);
    if ((mapped && !mapped->renamed) || (known && known->kind == INDEX_RESULT_SET)) {
        cql_refuse_index(clause, w->problem);
        return false;
    }
    w->index = mapped ? mapped->renamed : known ? known->name : spell_name(w, &clause->index_name);
    return true;
}

static void write_head(writer *w, const char *relation)
{
    cql_write_text(w->out, w->index);
    g_string_append_c(w->out, ' ');
    cql_write_relation(w->out, relation);
}

static void write_simple(writer *w, const char *relation, const cql_word *word)
{
    /* Every server takes a bare term, and some know no index by this name. */
    if (!g_str_equal(w->index, "cql.serverChoice") || !g_str_equal(relation, "=")) {
        write_head(w, relation);
        g_string_append_c(w->out, ' ');
    }
    g_string_append(w->out, word->at_start ? "\"^" : "\"");
    size_t start = w->out->len;
    cql_write_literal(w->out, word->text);
    g_strdelimit(w->out->str + start, (char[]){MASK_ANY, '\0'}, '*');
    g_strdelimit(w->out->str + start, (char[]){MASK_ONE, '\0'}, '?');
    g_string_append(w->out, word->at_end ? "^\"" : "\"");
}

static void write_pair(writer *w, const char *const relations[2], const char *joint,
                       const cql_word words[2])
{
    g_string_append_c(w->out, '(');
    write_simple(w, relations[0], &words[0]);
    g_string_append_printf(w->out, " %s ", joint);
    write_simple(w, relations[1], &words[1]);
    g_string_append_c(w->out, ')');
}

/* Puts the ways in which the unit may be held into `words`, and returns how many there are. */
static size_t respell(writer *w, const cql_match *match, const cql_word *unit, cql_word words[2])
{
    words[0] = words[1] = *unit;
    if (match->kind == INDEX_LANGUAGE) {
        words[1].text = language_marc_code(unit->text);
    } else if (match->kind == INDEX_IDENTIFIER) {
        identifier id = identifier_read(w->arena, match->clause->index->identifier, unit->text);
        words[0] = (cql_word){.text = id.value};
        words[1] = (cql_word){.text = id.variant};
    }
    return words[1].text && !g_str_equal(words[0].text, words[1].text) ? 2 : 1;
}

static bool is_masked_year(const cql_match *match, const cql_word *unit, date_span *span)
{
    return match->kind == INDEX_DATE && strpbrk(unit->text, MASKS) && date_parse(unit->text, span);
}

static const char *whole_value(const writer *w)
{
    return w->edition == CQL_1_1 ? "cql.exact" : "==";
}

static void write_unit(writer *w, const cql_match *match, const cql_word *unit)
{
    bool is_phrase = match->kind <= INDEX_ANYWHERE && strchr(unit->text, ' ');
    const char *relation = match->relation == MATCH_EXACT       ? whole_value(w)
                           : is_phrase && w->edition == CQL_1_2 ? "adj"
                                                                : "=";
    cql_word words[2];
    date_span span;
    if (is_masked_year(match, unit, &span))
        write_pair(w, (const char *[]){">=", "<="}, "and",
                   (cql_word[]){{.text = arena_printf(w->arena, "%04d", span.first / DATE_YEAR)},
                                {.text = arena_printf(w->arena, "%04d", span.last / DATE_YEAR)}});
    else if (respell(w, match, unit, words) == 2)
        write_pair(w, (const char *[]){relation, relation}, "or", words);
    else
        write_simple(w, relation, words);
}

static void write_units(writer *w, const cql_match *match)
{
    g_string_append(w->out, match->unit_count > 1 ? "(" : "");
    for (size_t i = 0; i < match->unit_count; i++) {
        g_string_append(w->out, i == 0 ? "" : match->relation == MATCH_ANY ? " or " : " and ");
        write_unit(w, match, &match->units[i]);
    }
    g_string_append(w->out, match->unit_count > 1 ? ")" : "");
}

static void write_as_asked(writer *w, const cql_node *clause, const char *relation)
{
    write_head(w, relation);
    write_modifiers(w, clause->modifiers);
    g_string_append_printf(w->out, " \"%s\"", clause->term.written);
}

static bool write_clause(writer *w, const cql_node *clause, bool in_prox)
{
    if (!choose_index(w, clause))
        return false;
    cql_match match;
    g_autoptr(diag) unknown = NULL;
    bool is_read = cql_read_clause(w->arena, clause, ~0U, in_prox, &match, &unknown);
    bool is_plain = is_read && !clause->modifiers && match.kind != INDEX_ALL_RECORDS;
    if (is_plain && match.relation == MATCH_WITHIN)
        write_pair(w, (const char *[]){">=", "<="}, "and", match.units);
    else if (is_plain && match.relation <= MATCH_EXACT)
        write_units(w, &match);
    else if (is_read && match.relation == MATCH_EXACT &&
             !g_strcmp0(clause->relation.resolved, "cql.exact"))
        write_as_asked(w, clause, whole_value(w));
    else if (is_read && match.relation == MATCH_ALL && match.unit_count > 1)
        write_as_asked(w, clause, "all");
    else
        write_as_asked(w, clause,
                       clause->relation.written ? spell_keyword(w, &clause->relation) : "=");
    return true;
}

static bool write_node(writer *w, const cql_node *node, bool in_prox, bool grouped)
{
    if (node->op == CQL_CLAUSE)
        return write_clause(w, node, in_prox);
    in_prox |= node->op == CQL_PROX;
    g_string_append(w->out, grouped ? "(" : "");
    /* Some servers give "and" precedence over "or". */
    if (!write_node(w, node->left, in_prox, node->left->op != node->op))
        return false;
    g_string_append_printf(w->out, " %s", cql_operator_name(node->op));
    write_modifiers(w, node->modifiers);
    g_string_append_c(w->out, ' ');
    bool written = write_node(w, node->right, in_prox, true);
    g_string_append(w->out, grouped ? ")" : "");
    return written;
}

static bool write_scan(writer *w, const cql_query *query)
{
    cql_scan_point point;
    if (!cql_read_scan(w->arena, query, &point, w->problem) || !choose_index(w, query->root))
        return false;
    write_simple(w, point.whole_values ? whole_value(w) : "=", &(cql_word){.text = point.text});
    return true;
}

static bool write_search(writer *w, const cql_query *query)
{
    return write_node(w, query->root, false, false);
}

static char *translate(bool (*write)(writer *, const cql_query *), const cql_query *query,
                       const cql_index_map *map, cql_edition edition, diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) assignments = g_string_new(NULL);
    writer w = {out, assignments, 0, scratch, map, edition, problem, NULL};
    return write(&w, query) ? g_strconcat(assignments->str, out->str, NULL) : NULL;
}

char *cql_to_remote(const cql_query *query, const cql_index_map *map, cql_edition edition,
                    diag **problem)
{
    return translate(write_search, query, map, edition, problem);
}

char *cql_to_remote_scan(const cql_query *query, const cql_index_map *map, cql_edition edition,
                         diag **problem)
{
    return translate(write_scan, query, map, edition, problem);
}
