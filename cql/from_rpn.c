#include "cql/from_rpn.h"

#include "base/text/text.h"
#include "cql/bib1_term.h"
#include "cql/to_cql.h"

#include <yaz/diagbib1.h>

/* A part of the query, whose text is already CQL. */
typedef struct query_part {
    cql_operator op;
    const char *text; /* the clause; or the operator with its modifiers */
    const struct query_part *left;
    const struct query_part *right;
} query_part;

typedef struct {
    size_t rank; /* the key with the lowest counts first */
    const char *index;
    bool descending;
} embedded_key;

typedef struct {
    const rpn_reader *reader;
    const Odr_oid *attribute_set;
    arena *arena;
    diag **problem;
    size_t operators;
    size_t length; /* of the terms and result sets so far */
    GArray *keys;  /* of embedded_key */
} rpn_translation;

/* Stands for a part that has only sort keys. */
static const query_part no_terms;

static bool add_length(rpn_translation *self, size_t length)
{
    size_t most = self->reader->options->max_length;
    self->length += length;
    return self->length <= most ||
           diag_fail(self->problem, DIAG_QUERY_TOO_LONG, arena_printf(self->arena, "%zu", most),
                     "more than %zu bytes (limits: query-length)", most);
}

static bool is_legal(const char *text)
{
    for (const char *end = text + strlen(text); text < end;)
        if (!text_is_legal(text_next(&text, end)))
            return false;
    return true;
}

const char *rpn_reader_decode(const rpn_reader *reader, arena *arena, const char *bytes,
                              size_t length, diag **problem)
{
    if (length == 0)
        return "";
    const char *text = NULL;
    if (!memchr(bytes, '\0', length))
        text = reader->decode ? reader->decode(reader->context, arena, bytes, length, problem)
                              : arena_strndup(arena, bytes, length);
    if (text && is_legal(text))
        return text;
    diag_set_bib1(problem, YAZ_BIB1_MALFORMED_SEARCH_TERM, NULL,
                  "a term has a control character, or is not in the session's character set");
    return NULL;
}

static const char *decode(rpn_translation *self, const char *bytes, size_t length)
{
    return add_length(self, length)
               ? rpn_reader_decode(self->reader, self->arena, bytes, length, self->problem)
               : NULL;
}

static const char *read_term(rpn_translation *self, const Z_Term *term)
{
    switch (term->which) {
    case Z_Term_general:
        return decode(self, term->u.general->buf, term->u.general->len);
    case Z_Term_characterString:
        return decode(self, term->u.characterString, strlen(term->u.characterString));
    case Z_Term_numeric:
        return arena_printf(self->arena, ODR_INT_PRINTF, *term->u.numeric);
    case Z_Term_null:
        return "";
    default:
        diag_set_bib1(self->problem, YAZ_BIB1_TERM_TYPE_UNSUPP, NULL,
                      "a term must be text or a number");
        return NULL;
    }
}

static const query_part *clause_part(rpn_translation *self, const char *text)
{
    query_part part = {.op = CQL_CLAUSE, .text = text};
    return text ? arena_memdup(self->arena, &part, sizeof part) : NULL;
}

static bool add_sort_key(rpn_translation *self, const bib1_attributes *attributes, const char *term)
{
    embedded_key key = {0, attributes->indexes, attributes->of[BIB1_SORT] == BIB1_DESCENDING};
    if (!text_to_count(term, &key.rank))
        return diag_fail_bib1(self->problem, YAZ_BIB1_ILLEGAL_TERM_VALUE_FOR_ATTRIBUTE, NULL,
                              "the term of a sort key is its rank among the keys, such as 0");
    g_array_append_val(self->keys, key);
    return true;
}

static const query_part *read_clause(rpn_translation *self, const Z_AttributesPlusTerm *operand,
                                     bool in_prox)
{
    bib1_attributes attributes;
    if (!bib1_attributes_read(self->arena, operand->attributes, self->attribute_set, &attributes,
                              self->problem))
        return NULL;
    const char *term = read_term(self, operand->term);
    if (!term)
        return NULL;
    if (attributes.of[BIB1_SORT])
        return add_sort_key(self, &attributes, term) ? &no_terms : NULL;
    return clause_part(self,
                       bib1_term_to_cql(self->arena, &attributes, term, in_prox, self->problem));
}

static const query_part *read_set(rpn_translation *self, const char *name)
{
    const rpn_reader *reader = self->reader;
    if (!reader->find_set) {
        diag_set_bib1(self->problem, YAZ_BIB1_RESULT_SET_UNSUPP_AS_A_SEARCH_TERM, NULL,
                      "only a Z39.50 session has named result sets");
        return NULL;
    }
    const char *query = reader->find_set(reader->context, name, self->problem);
    return query && add_length(self, strlen(query))
               ? clause_part(self, arena_printf(self->arena, "(%s)", query))
               : NULL;
}

static const query_part *read_operand(rpn_translation *self, const Z_Operand *operand, bool in_prox)
{
    if (operand->which == Z_Operand_APT)
        return read_clause(self, operand->u.attributesPlusTerm, in_prox);
    if (operand->which == Z_Operand_resultSetId)
        return read_set(self, operand->u.resultSetId);
    diag_set_bib1(self->problem, YAZ_BIB1_TYPE_1_QUERY_RESTRICTION_RESULTATTR_OPERAND_UNSUPP, NULL,
                  "a result set cannot have attributes");
    return NULL;
}

static const char *refuse_prox(rpn_translation *self, int bib1, const char *what, Odr_int value)
{
    const char *number = arena_printf(self->arena, ODR_INT_PRINTF, value);
    diag_set_bib1(self->problem, bib1, number, "proximity %s %s", what, number);
    return NULL;
}

static const char *read_prox(rpn_translation *self, const Z_ProximityOperator *prox)
{
    static const char *const comparisons[] = {NULL, "<", "<=", "=", ">=", ">", "<>"};
    static const char *const units[] = {[Z_ProxUnit_word] = "",
                                        [Z_ProxUnit_sentence] = "/unit=sentence",
                                        [Z_ProxUnit_paragraph] = "/unit=paragraph",
                                        [Z_ProxUnit_element] = "/unit=element"};
    Odr_int unit = *prox->u.known;
    if (prox->which != Z_ProximityOperator_known || unit < 0 || unit > Z_ProxUnit_element ||
        !units[unit])
        return refuse_prox(self, YAZ_BIB1_UNSUPP_PROX_UNIT_CODE, "unit", unit);
    if (*prox->relationType < BIB1_LESS || *prox->relationType > BIB1_UNEQUAL)
        return refuse_prox(self, YAZ_BIB1_UNSUPP_PROX_RELATION, "relation", *prox->relationType);
    if (*prox->distance < 0)
        return refuse_prox(self, YAZ_BIB1_UNSUPP_DISTANCE_FOR_PROX, "distance", *prox->distance);
    if (prox->exclusion && *prox->exclusion) {
        diag_set_bib1(self->problem, YAZ_BIB1_OPERATOR_UNSUPP, NULL, "proximity with exclusion");
        return NULL;
    }
    return arena_printf(self->arena, "prox/distance%s" ODR_INT_PRINTF "%s%s",
                        comparisons[*prox->relationType], *prox->distance, units[unit],
                        *prox->ordered ? "/ordered" : "");
}

static bool read_operator(rpn_translation *self, const Z_Operator *op, query_part *part)
{
    size_t most = self->reader->options->max_clauses;
    if (++self->operators >= most)
        return diag_fail(self->problem, DIAG_TOO_MANY_BOOLEANS,
                         arena_printf(self->arena, "%zu", most),
                         "more than %zu clauses (limits: clauses)", most);
    part->op = op->which == Z_Operator_and       ? CQL_AND
               : op->which == Z_Operator_or      ? CQL_OR
               : op->which == Z_Operator_and_not ? CQL_NOT
                                                 : CQL_PROX;
    part->text = part->op == CQL_PROX ? read_prox(self, op->u.prox) : cql_operator_name(part->op);
    return part->text;
}

/* The limit on clauses also limits how deep this recurses. */
static const query_part *read_part(rpn_translation *self, const Z_RPNStructure *rpn, bool in_prox)
{
    if (rpn->which == Z_RPNStructure_simple)
        return read_operand(self, rpn->u.simple, in_prox);
    query_part part = {0};
    if (!read_operator(self, rpn->u.complex->roperator, &part))
        return NULL;
    in_prox |= part.op == CQL_PROX;
    part.left = read_part(self, rpn->u.complex->s1, in_prox);
    part.right = part.left ? read_part(self, rpn->u.complex->s2, in_prox) : NULL;
    if (!part.right)
        return NULL;
    if (part.left != &no_terms && part.right != &no_terms)
        return arena_memdup(self->arena, &part, sizeof part);
    if (part.op == CQL_AND || part.op == CQL_OR)
        return part.left == &no_terms ? part.right : part.left;
    diag_set_bib1(self->problem, YAZ_BIB1_MALFORMED_QUERY, NULL,
                  "a sort key is joined to the query with \"or\"");
    return NULL;
}

/* `before` is the operator to the left of the part, or CQL_CLAUSE if there is none. A chain of
 * "and" or of "or" needs no parentheses, so it does not count as nesting, whichever way the client
 * has grouped it. */
static void write_part(GString *out, const query_part *part, cql_operator before)
{
    if (part->op == CQL_CLAUSE) {
        g_string_append(out, part->text);
        return;
    }
    bool continues_chain = part->op == before && (before == CQL_AND || before == CQL_OR);
    bool is_grouped = before != CQL_CLAUSE && !continues_chain;
    g_string_append(out, is_grouped ? "(" : "");
    write_part(out, part->left, continues_chain ? before : CQL_CLAUSE);
    g_string_append_printf(out, " %s ", part->text);
    write_part(out, part->right, part->op);
    g_string_append(out, is_grouped ? ")" : "");
}

static int compare_ranks(const void *a, const void *b)
{
    const embedded_key *one = a;
    const embedded_key *other = b;
    return (one->rank > other->rank) - (one->rank < other->rank);
}

static void write_sort_keys(GString *out, GArray *keys)
{
    g_array_sort(keys, compare_ranks);
    for (guint i = 0; i < keys->len; i++) {
        const embedded_key *key = &g_array_index(keys, embedded_key, i);
        cql_write_text(g_string_append(out, i == 0 ? " sortBy " : " "), key->index);
        g_string_append(out, key->descending ? "/sort.descending" : "");
    }
}

cql_query *cql_from_rpn(const Z_RPNQuery *rpn, const rpn_reader *reader, diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GArray) keys = g_array_new(false, false, sizeof(embedded_key));
    rpn_translation self = {reader, rpn->attributeSetId, scratch, problem, .keys = keys};
    const query_part *root = read_part(&self, rpn->RPNStructure, false);
    if (root == &no_terms)
        diag_set_bib1(problem, YAZ_BIB1_MALFORMED_QUERY, NULL, "the query has only sort keys");
    if (!root || root == &no_terms)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    write_part(text, root, CQL_CLAUSE);
    /* A session could not read a result set whose CQL, in parentheses, is over the limit. */
    self.length = 0;
    if (reader->find_set && !add_length(&self, text->len + strlen("()")))
        return NULL;
    write_sort_keys(text, keys);
    return cql_parse_again(text->str, reader->options, problem);
}

cql_query *cql_from_rpn_scan(const Z_AttributesPlusTerm *start, const Odr_oid *attribute_set,
                             const rpn_reader *reader, diag **problem)
{
    g_autoptr(arena) scratch = arena_new();
    rpn_translation self = {reader, attribute_set, scratch, problem, .keys = NULL};
    bib1_attributes attributes;
    if (!bib1_attributes_read(scratch, start->attributes, attribute_set, &attributes, problem))
        return NULL;
    const char *term = read_term(&self, start->term);
    const char *text = term ? bib1_term_to_scan_clause(scratch, &attributes, term, problem) : NULL;
    return text ? cql_parse_again(text, reader->options, problem) : NULL;
}
