#include "cql/to_xcql.h"

/* Each level of the tree takes two levels of XML, and libxml2 refuses more than 256. */
enum { MAX_DEPTH = 100 };

static const char *const namespaces[] = {
    [XCQL_DOCUMENT] = NULL,
    [XCQL_SRW] = "http://www.loc.gov/zing/cql/xcql/",
    [XCQL_OASIS] = "http://docs.oasis-open.org/ns/search-ws/xcql",
};

typedef struct {
    xml_writer *xml;
    xcql_layout layout;
    const cql_query *query;
    guint outer_depth;
} xcql_writer;

static void open_element(const xcql_writer *x, const char *name)
{
    bool outermost = x->xml->open->len == x->outer_depth;
    xml_open(x->xml, name);
    if (outermost)
        xml_attribute(x->xml, "xmlns", namespaces[x->layout]);
}

static void write_prefixes(const xcql_writer *x, const cql_prefix *prefix)
{
    if (!prefix)
        return;
    open_element(x, "prefixes");
    for (; prefix; prefix = prefix->next) {
        bool name_required = x->layout != XCQL_DOCUMENT;
        xml_open(x->xml, "prefix");
        xml_element(x->xml, "name", !prefix->name && name_required ? "" : prefix->name);
        xml_element(x->xml, "identifier", prefix->uri);
        xml_close(x->xml);
    }
    xml_close(x->xml);
}

static void write_modifiers(xml_writer *xml, const cql_modifier *modifier)
{
    if (!modifier)
        return;
    xml_open(xml, "modifiers");
    for (; modifier; modifier = modifier->next) {
        xml_open(xml, "modifier");
        xml_element(xml, "type", modifier->name.written);
        xml_element(xml, "comparison", modifier->comparison);
        xml_element(xml, "value", modifier->value);
        xml_close(xml);
    }
    xml_close(xml);
}

static void write_modified(xml_writer *xml, const char *name, const char *value,
                           const cql_modifier *modifiers)
{
    xml_open(xml, name);
    xml_element(xml, "value", value);
    write_modifiers(xml, modifiers);
    xml_close(xml);
}

static void write_sort_keys(const xcql_writer *x)
{
    /* The OASIS schema wants a modifier on every key. */
    static const cql_modifier ascending = {.name.written = "sort.ascending"};
    if (!x->query->sort_keys)
        return;
    open_element(x, "sortKeys");
    for (const cql_sort_key *key = x->query->sort_keys; key; key = key->next) {
        xml_open(x->xml, "key");
        xml_element(x->xml, "index", key->index_name.written);
        write_modifiers(x->xml,
                        !key->modifiers && x->layout == XCQL_OASIS ? &ascending : key->modifiers);
        xml_close(x->xml);
    }
    xml_close(x->xml);
}

static void write_clause(xml_writer *xml, const cql_node *clause)
{
    bool bare = !clause->relation.written;
    xml_element(xml, "index", bare ? "cql.serverChoice" : clause->index_name.written);
    write_modified(xml, "relation", bare ? "=" : clause->relation.written, clause->modifiers);
    xml_element(xml, "term", clause->term.written);
}

static void write_node(const xcql_writer *x, const cql_node *node)
{
    if (x->layout == XCQL_SRW)
        write_prefixes(x, node->prefixes);
    open_element(x, node->op == CQL_CLAUSE ? "searchClause" : "triple");
    if (x->layout == XCQL_DOCUMENT)
        write_prefixes(x, node->prefixes);

    if (node->op == CQL_CLAUSE) {
        write_clause(x->xml, node);
    } else {
        write_modified(x->xml, x->layout == XCQL_OASIS ? "Boolean" : "boolean",
                       cql_operator_name(node->op), node->modifiers);
        xml_open(x->xml, "leftOperand");
        write_node(x, node->left);
        xml_close(x->xml);
        xml_open(x->xml, "rightOperand");
        write_node(x, node->right);
        xml_close(x->xml);
    }
    if (x->layout == XCQL_DOCUMENT && node == x->query->root)
        write_sort_keys(x);
    xml_close(x->xml);
}

static void write_oasis(const xcql_writer *x)
{
    const cql_node *root = x->query->root;
    write_prefixes(x, root->prefixes);
    if (root->op == CQL_CLAUSE)
        open_element(x, "triple");
    write_node(x, root);
    if (root->op == CQL_CLAUSE)
        xml_close(x->xml);
    write_sort_keys(x);
}

static bool has_inner_prefixes(const cql_node *node)
{
    return node->op != CQL_CLAUSE &&
           (node->left->prefixes || node->right->prefixes || has_inner_prefixes(node->left) ||
            has_inner_prefixes(node->right));
}

bool cql_fits_xcql(const cql_query *query, xcql_layout layout)
{
    for (const cql_prefix *prefix = query->root->prefixes; prefix; prefix = prefix->next)
        if (layout == XCQL_OASIS && !xml_is_uri(prefix->uri))
            return false;
    return query->root->depth <= MAX_DEPTH &&
           !(layout == XCQL_OASIS && has_inner_prefixes(query->root));
}

void cql_to_xcql(const cql_query *query, xcql_layout layout, xml_writer *xml)
{
    const xcql_writer x = {xml, layout, query, xml->open->len};
    if (layout == XCQL_OASIS)
        write_oasis(&x);
    else
        write_node(&x, query->root);
}
