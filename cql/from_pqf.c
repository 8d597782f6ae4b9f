#include "cql/from_pqf.h"

#include "cql/from_rpn.h"

#include <string.h>
#include <yaz/pquery.h>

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

static const Z_RPNQuery *parse(const char *pqf, ODR odr, diag **problem)
{
    YAZ_PQF_Parser parser = yaz_pqf_create();
    const Z_RPNQuery *rpn = yaz_pqf_parse(parser, odr, pqf);
    if (!rpn) {
        const char *message;
        size_t offset;
        yaz_pqf_error(parser, &message, &offset);
        diag_set(problem, DIAG_SYNTAX, NULL, "PQF: %s at position %zu", message, offset + 1);
    }
    yaz_pqf_destroy(parser);
    return rpn;
}

static cql_query *read_scan(const Z_RPNQuery *rpn, const rpn_reader *reader, diag **problem)
{
    const Z_RPNStructure *root = rpn->RPNStructure;
    if (root->which == Z_RPNStructure_simple && root->u.simple->which == Z_Operand_APT)
        return cql_from_rpn_scan(root->u.simple->u.attributesPlusTerm, rpn->attributeSetId, reader,
                                 problem);
    diag_set(problem, DIAG_SYNTAX, NULL, "a scan takes one term, such as @attr 1=4 a");
    return NULL;
}

static cql_query *translate(const char *pqf, const cql_options *options, bool is_scan,
                            diag **problem)
{
    if (!cql_check_text(pqf, options, problem) || !check_operators(pqf, options, problem))
        return NULL;
    ODR odr = odr_createmem(ODR_ENCODE);
    const Z_RPNQuery *rpn = parse(pqf, odr, problem);
    rpn_reader reader = {.options = options};
    cql_query *query = rpn ? (is_scan ? read_scan : cql_from_rpn)(rpn, &reader, problem) : NULL;
    odr_destroy(odr);
    return query;
}

cql_query *cql_from_pqf(const char *pqf, const cql_options *options, diag **problem)
{
    return translate(pqf, options, false, problem);
}

cql_query *cql_from_pqf_scan(const char *pqf, const cql_options *options, diag **problem)
{
    return translate(pqf, options, true, problem);
}
