#include "cql/from_pqf.h"

#include "cql/bib1.h"
#include "cql/to_cql.h"

#include <string.h>
#include <yaz/oid_db.h>
#include <yaz/pquery.h>

/* These are indexed by the value of a Bib-1 relation attribute. */
static const char *const comparisons[] = {NULL, "<", "<=", "=", ">=", ">", "<>"};

/* What the Bib-1 attributes of one term say, in CQL's terms. */
typedef struct {
    const char *index;
    const char *relation;
    const char *modifier;
    bool is_first_in_field;
    bool is_whole_field;
    bool truncates_left;
    bool truncates_right;
} bib1_clause;

static bool read_relation(bib1_clause *clause, Odr_int value)
{
    static const char *const modifiers[] = {"/phonetic", "/stem", "/relevant"};
    if (value >= BIB1_PHONETIC && value <= BIB1_RELEVANCE)
        clause->modifier = modifiers[value - BIB1_PHONETIC];
    else if (value < BIB1_LESS || value > BIB1_UNEQUAL)
        return false;
    else if (value != BIB1_EQUAL)
        clause->relation = comparisons[value];
    return true;
}

static bool read_attribute(bib1_clause *clause, Odr_int type, Odr_int value)
{
    const cql_index *index = cql_index_for_use((long)value);
    switch (type) {
    case BIB1_USE:
        clause->index = index ? index->name : NULL;
        return index != NULL;
    case BIB1_RELATION:
        return read_relation(clause, value);
    case BIB1_POSITION:
        clause->is_first_in_field = value == BIB1_FIRST_IN_FIELD;
        return value == BIB1_FIRST_IN_FIELD || value == BIB1_ANYWHERE_IN_FIELD;
    case BIB1_STRUCTURE:
        if (value == BIB1_WORD_LIST && !clause->relation)
            clause->relation = "all";
        return value == BIB1_PHRASE || value == BIB1_WORD || value == BIB1_YEAR ||
               value == BIB1_WORD_LIST;
    case BIB1_TRUNCATION:
        clause->truncates_right = value == BIB1_RIGHT || value == BIB1_BOTH;
        clause->truncates_left = value == BIB1_LEFT || value == BIB1_BOTH;
        return clause->truncates_left || clause->truncates_right || value == BIB1_UNTRUNCATED;
    case BIB1_COMPLETENESS:
        clause->is_whole_field = value == BIB1_WHOLE_FIELD;
        return value == BIB1_PART_OF_FIELD || value == BIB1_WHOLE_FIELD;
    default:
        return false;
    }
}

static bool is_bib1(const Odr_oid *set)
{
    return !set || oid_oidcmp(set, yaz_oid_attset_bib_1) == 0;
}

static bool read_attributes(bib1_clause *clause, const Z_AttributeList *list, diag **problem)
{
    for (int i = 0; i < list->num_attributes; i++) {
        const Z_AttributeElement *element = list->attributes[i];
        Odr_int type = *element->attributeType;
        if (element->which != Z_AttributeValue_numeric || !is_bib1(element->attributeSet))
            return diag_fail(problem, type == BIB1_USE ? DIAG_INDEX : DIAG_QUERY_FEATURE, NULL,
                             "PQF attributes must be Bib-1's numbers");
        if (!read_attribute(clause, type, *element->value.numeric))
            return diag_fail(problem, type == BIB1_USE ? DIAG_INDEX : DIAG_QUERY_FEATURE, NULL,
                             "PQF attribute " ODR_INT_PRINTF "=" ODR_INT_PRINTF, type,
                             *element->value.numeric);
    }
    return true;
}

static bool write_clause(GString *out, const Z_Operand *operand, diag **problem)
{
    if (operand->which != Z_Operand_APT)
        return diag_fail(problem, DIAG_RESULT_SETS, NULL, "@set in PQF");
    const Z_AttributesPlusTerm *apt = operand->u.attributesPlusTerm;
    bib1_clause clause = {.index = "cql.serverChoice", .modifier = ""};
    if (!read_attributes(&clause, apt->attributes, problem))
        return false;
    const Odr_oct *term = apt->term->which == Z_Term_general ? apt->term->u.general : NULL;
    if (!term || memchr(term->buf, '\0', term->len))
        return diag_fail(problem, DIAG_TERM_FORMAT, NULL, "a PQF term must be text");

    const char *relation = clause.relation ? clause.relation : clause.is_whole_field ? "==" : "adj";
    g_string_append_printf(
        out, "%s %s%s \"%s%s", clause.index, relation, clause.modifier,
        clause.is_first_in_field && !clause.is_whole_field && !clause.relation ? "^" : "",
        clause.truncates_left ? "*" : "");
    g_autofree char *text = g_strndup(term->buf, term->len);
    cql_write_literal(out, text);
    g_string_append(out, clause.truncates_right ? "*\"" : "\"");
    return true;
}

static bool write_operator(GString *out, const Z_Operator *op, diag **problem)
{
    if (op->which != Z_Operator_prox) {
        g_string_append(out, op->which == Z_Operator_and  ? " and "
                             : op->which == Z_Operator_or ? " or "
                                                          : " not ");
        return true;
    }
    const Z_ProximityOperator *prox = op->u.prox;
    bool in_words = prox->which == Z_ProximityOperator_known && *prox->u.known == Z_ProxUnit_word;
    if (!in_words || (prox->exclusion && *prox->exclusion) || *prox->relationType < BIB1_LESS ||
        *prox->relationType > BIB1_UNEQUAL)
        return diag_fail(problem, DIAG_PROX, NULL, "@prox must count words, without exclusion");
    g_string_append_printf(out, " prox/distance%s" ODR_INT_PRINTF "%s ",
                           comparisons[*prox->relationType], *prox->distance,
                           *prox->ordered ? "/ordered" : "");
    return true;
}

static bool write_structure(GString *out, const Z_RPNStructure *rpn, bool grouped, diag **problem)
{
    if (rpn->which == Z_RPNStructure_simple)
        return write_clause(out, rpn->u.simple, problem);
    g_string_append(out, grouped ? "(" : "");
    bool written = write_structure(out, rpn->u.complex->s1, false, problem) &&
                   write_operator(out, rpn->u.complex->roperator, problem) &&
                   write_structure(out, rpn->u.complex->s2, true, problem);
    g_string_append(out, grouped ? ")" : "");
    return written;
}

/* YAZ's parser recurses for each operator, and has no limit of its own. */
static bool check_operators(const char *pqf, const cql_options *options, diag **problem)
{
    size_t operators = 0;
    for (const char *at = strchr(pqf, '@'); at; at = strchr(at + 1, '@'))
        operators += !g_str_has_prefix(at, "@attr");
    return operators < options->max_clauses ||
           diag_fail(problem, DIAG_TOO_MANY_BOOLEANS, NULL,
                     "more than %zu clauses (limits: clauses)", options->max_clauses);
}

static bool translate(GString *out, const char *pqf, ODR odr, diag **problem)
{
    YAZ_PQF_Parser parser = yaz_pqf_create();
    const Z_RPNQuery *rpn = yaz_pqf_parse(parser, odr, pqf);
    if (!rpn) {
        const char *message;
        size_t offset;
        yaz_pqf_error(parser, &message, &offset);
        diag_set(problem, DIAG_SYNTAX, NULL, "PQF: %s at position %zu", message, offset + 1);
    } else if (!is_bib1(rpn->attributeSetId)) {
        diag_set(problem, DIAG_CONTEXT_SET, NULL, "PQF must use the Bib-1 attribute set");
    }
    yaz_pqf_destroy(parser);
    return rpn && !*problem && write_structure(out, rpn->RPNStructure, false, problem);
}

cql_query *cql_from_pqf(const char *pqf, const cql_options *options, diag **problem)
{
    if (!cql_check_text(pqf, options, problem) || !check_operators(pqf, options, problem))
        return NULL;
    g_autoptr(GString) cql = g_string_new(NULL);
    ODR odr = odr_createmem(ODR_ENCODE);
    bool translated = translate(cql, pqf, odr, problem);
    odr_destroy(odr);

    cql_options grammar = *options;
    grammar.strict = true;
    grammar.max_length = cql->len;
    return translated ? cql_parse(cql->str, &grammar, problem) : NULL;
}
