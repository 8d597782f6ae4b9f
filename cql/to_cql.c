#include "cql/to_cql.h"

#include "base/text/fold.h"
#include "cql/lexer.h"

#include <string.h>

/* Names and terms keep their backslashes in the tree, so quotes are all that they need. */
void cql_write_text(GString *out, const char *text)
{
    cql_token token = cql_token_read(text, false);
    bool one_word = token.kind == TOKEN_WORD && token.start == text && !*token.end;
    if (one_word && !cql_token_is(token, CQL_KEYWORDS))
        g_string_append(out, text);
    else
        g_string_append_printf(out, "\"%s\"", text);
}

void cql_write_literal(GString *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\"\\*?^", *text))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
    }
}

const char *cql_clause(arena *arena, const char *index, const char *term)
{
    return cql_clause_with_relation(arena, index, "=", term);
}

void cql_write_word(GString *out, const cql_word *word)
{
    g_string_append(out, word->at_start ? "^" : "");
    size_t start = out->len;
    cql_write_literal(out, word->text);
    g_strdelimit(out->str + start, (char[]){MASK_ANY, '\0'}, '*');
    g_strdelimit(out->str + start, (char[]){MASK_ONE, '\0'}, '?');
    g_string_append(out, word->at_end ? "^" : "");
}

cql_node *cql_clause_with_word(arena *arena, const cql_node *model, const cql_word *word)
{
    g_autoptr(GString) written = g_string_new(NULL);
    cql_write_word(written, word);
    cql_word own = {arena_strdup(arena, word->text), word->at_start, word->at_end};
    cql_node *clause = arena_memdup(arena, model, sizeof *model);
    clause->term = (cql_term){arena_strdup(arena, written->str), model->term.position,
                              arena_memdup(arena, &own, sizeof own), 1, 0};
    return clause;
}

cql_node *cql_simple_clause(arena *arena, const char *index, const char *relation, const char *text)
{
    return cql_clause_with_word(arena, cql_empty_clause(arena, index, relation),
                                &(cql_word){.text = text});
}

const char *cql_clause_with_relation(arena *arena, const char *index, const char *relation,
                                     const char *term)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%s %s \"", index, relation);
    cql_write_literal(out, term);
    return arena_take(arena, g_string_free(g_string_append_c(out, '"'), false));
}

static void write_modifiers(GString *out, const cql_modifier *modifier)
{
    for (; modifier; modifier = modifier->next) {
        g_string_append_c(out, '/');
        cql_write_text(out, modifier->name.written);
        if (modifier->comparison) {
            g_string_append(out, modifier->comparison);
            cql_write_text(out, modifier->value);
        }
    }
}

static void write_prefix(GString *out, const cql_prefix *prefix)
{
    g_string_append(out, "> ");
    if (prefix->name) {
        cql_write_text(out, prefix->name);
        g_string_append(out, " = ");
    }
    cql_write_text(out, prefix->uri);
    g_string_append_c(out, ' ');
}

void cql_write_relation(GString *out, const char *relation)
{
    cql_token token = cql_token_read(relation, false);
    if (token.kind == TOKEN_COMPARISON && token.start == relation && !*token.end)
        g_string_append(out, relation);
    else
        cql_write_text(out, relation);
}

static void write_clause(GString *out, const cql_node *clause)
{
    const char *relation = clause->relation.written;
    if (relation) {
        cql_write_text(out, clause->index_name.written);
        g_string_append_c(out, ' ');
        cql_write_relation(out, relation);
        write_modifiers(out, clause->modifiers);
        g_string_append_c(out, ' ');
    }

    cql_write_text(out, clause->term.written);
}

typedef struct {
    GString *out;
    cql_set_fn *find; /* NULL to leave result sets as they are */
    void *context;
    size_t max_length;
    diag **problem;
    bool is_prefix_reassigned; /* so a result set's query could change its meaning here */
} cql_printer;

static bool reassigns_standard_prefix(const cql_prefix *prefix)
{
    const char *name = prefix->name ? prefix->name : "dc";
    const char *standard = cql_prefix_for_uri(prefix->uri);
    return cql_prefix_is_standard(name) && !(standard && g_ascii_strcasecmp(name, standard) == 0);
}

static bool write_set(const cql_printer *p, const cql_node *clause)
{
    const char *text = p->find(p->context, clause, p->problem);
    if (!text)
        return false;
    if (p->is_prefix_reassigned)
        return diag_fail(p->problem, DIAG_SET_COMBINATION, NULL,
                         "a result set cannot stand where a standard prefix is reassigned");
    g_string_append_printf(p->out, "(%s)", text);
    return p->out->len <= p->max_length ||
           diag_fail(p->problem, DIAG_QUERY_TOO_LONG, NULL,
                     "with its result sets' queries it is over %zu bytes (limits: query-length)",
                     p->max_length);
}

static bool write_node(cql_printer p, const cql_node *node, const cql_prefix *prefixes,
                       bool grouped)
{
    grouped |= prefixes != NULL;
    if (grouped)
        g_string_append_c(p.out, '(');
    for (; prefixes; prefixes = prefixes->next) {
        write_prefix(p.out, prefixes);
        p.is_prefix_reassigned |= reassigns_standard_prefix(prefixes);
    }

    bool written = true;
    if (node->op != CQL_CLAUSE) {
        written = write_node(p, node->left, node->left->prefixes, false);
        g_string_append_printf(p.out, " %s", cql_operator_name(node->op));
        write_modifiers(p.out, node->modifiers);
        g_string_append_c(p.out, ' ');
        written = written &&
                  write_node(p, node->right, node->right->prefixes, node->right->op != CQL_CLAUSE);
    } else if (p.find && node->index && node->index->kind == INDEX_RESULT_SET) {
        written = write_set(&p, node);
    } else {
        write_clause(p.out, node);
    }
    if (grouped)
        g_string_append_c(p.out, ')');
    return written;
}

char *cql_expand_result_sets(const cql_query *query, cql_set_fn *find, void *context,
                             size_t max_length, diag **problem)
{
    cql_printer p = {g_string_new(NULL), find, context, max_length, problem, false};
    return g_string_free(p.out, !write_node(p, query->root, query->root->prefixes, false));
}

char *cql_to_cql(const cql_query *query)
{
    GString *out = g_string_new(NULL);
    const cql_prefix *prefix = query->root->prefixes;
    for (size_t i = 0; i < query->outer_prefixes; i++, prefix = prefix->next)
        write_prefix(out, prefix);
    write_node((cql_printer){.out = out}, query->root, prefix, false);

    for (const cql_sort_key *key = query->sort_keys; key; key = key->next) {
        g_string_append(out, key == query->sort_keys ? " sortBy " : " ");
        cql_write_text(out, key->index_name.written);
        write_modifiers(out, key->modifiers);
    }
    return g_string_free(out, false);
}
