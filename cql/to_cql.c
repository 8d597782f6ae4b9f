#include "cql/to_cql.h"

#include "cql/lexer.h"

/* Names and terms keep their backslashes in the tree, so quotes are all that they need. */
static void write_text(GString *out, const char *text)
{
    cql_token token = cql_token_read(text, false);
    bool one_word = token.kind == TOKEN_WORD && token.start == text && !*token.end;
    if (one_word && !cql_token_is(token, CQL_KEYWORDS))
        g_string_append(out, text);
    else
        g_string_append_printf(out, "\"%s\"", text);
}

static void write_modifiers(GString *out, const cql_modifier *modifier)
{
    for (; modifier; modifier = modifier->next) {
        g_string_append_c(out, '/');
        write_text(out, modifier->name.written);
        if (modifier->comparison) {
            g_string_append(out, modifier->comparison);
            write_text(out, modifier->value);
        }
    }
}

static void write_prefix(GString *out, const cql_prefix *prefix)
{
    g_string_append(out, "> ");
    if (prefix->name) {
        write_text(out, prefix->name);
        g_string_append(out, " = ");
    }
    write_text(out, prefix->uri);
    g_string_append_c(out, ' ');
}

static void write_clause(GString *out, const cql_node *clause)
{
    const char *relation = clause->relation.written;
    if (relation) {
        write_text(out, clause->index_name.written);
        g_string_append_c(out, ' ');
        cql_token token = cql_token_read(relation, false);
        if (token.kind == TOKEN_COMPARISON && token.start == relation && !*token.end)
            g_string_append(out, relation);
        else
            write_text(out, relation);
        write_modifiers(out, clause->modifiers);
        g_string_append_c(out, ' ');
    }
    write_text(out, clause->term.written);
}

static void write_node(GString *out, const cql_node *node, const cql_prefix *prefixes, bool grouped)
{
    grouped |= prefixes != NULL;
    if (grouped)
        g_string_append_c(out, '(');
    for (; prefixes; prefixes = prefixes->next)
        write_prefix(out, prefixes);

    if (node->op == CQL_CLAUSE) {
        write_clause(out, node);
    } else {
        write_node(out, node->left, node->left->prefixes, false);
        g_string_append_printf(out, " %s", cql_operator_name(node->op));
        write_modifiers(out, node->modifiers);
        g_string_append_c(out, ' ');
        write_node(out, node->right, node->right->prefixes, node->right->op != CQL_CLAUSE);
    }
    if (grouped)
        g_string_append_c(out, ')');
}

char *cql_to_cql(const cql_query *query)
{
    GString *out = g_string_new(NULL);
    const cql_prefix *prefix = query->root->prefixes;
    for (size_t i = 0; i < query->outer_prefixes; i++, prefix = prefix->next)
        write_prefix(out, prefix);
    write_node(out, query->root, prefix, false);

    for (const cql_sort_key *key = query->sort_keys; key; key = key->next) {
        g_string_append(out, key == query->sort_keys ? " sortBy " : " ");
        write_text(out, key->index_name.written);
        write_modifiers(out, key->modifiers);
    }
    return g_string_free(out, false);
}
