#include "gateway/frontends/z3950/diagnostics.h"

#include "base/text/text.h"
#include "cql/bib1.h"

#include <yaz/diagbib1.h>
#include <yaz/oid_db.h>
#include <yaz/srw.h>

enum { MAX_ADDINFO = 500 };

/* These are where yaz_diag_srw_to_bib1() has no number, or one that would mislead. */
static const struct {
    diag_code code;
    int condition;
} corrections[] = {
    {DIAG_OPERATION, YAZ_BIB1_SERVICE_UNSUPP_FOR_THIS_DATABASE},
    {DIAG_AUTHENTICATION, YAZ_BIB1_ACCESS_CONTROL_FAILURE},
    {DIAG_PARAMETER_VALUE, YAZ_BIB1_UNSPECIFIED_ERROR},
    {DIAG_PARAMETER_MISSING, YAZ_BIB1_UNSPECIFIED_ERROR},
    {DIAG_PARAMETER, YAZ_BIB1_UNSPECIFIED_ERROR},
    {DIAG_QUERY_TOO_LONG, YAZ_BIB1_TOO_MANY_CHARS_IN_SEARCH_STATEMENT},
    {DIAG_CONTEXT_SET, YAZ_BIB1_UNSUPP_USE_ATTRIBUTE},
    {DIAG_MODIFIER_COMBINATION, YAZ_BIB1_UNSUPP_ATTRIBUTE_COMBI},
    {DIAG_RELATION_AND_INDEX, YAZ_BIB1_UNSUPP_ATTRIBUTE_COMBI},
    {DIAG_ESCAPE, YAZ_BIB1_MALFORMED_SEARCH_TERM},
    {DIAG_EMPTY_TERM, YAZ_BIB1_MALFORMED_SEARCH_TERM},
    {DIAG_ANCHOR_POSITION, YAZ_BIB1_UNSUPP_POSITION_ATTRIBUTE},
    {DIAG_TERM_FORMAT, YAZ_BIB1_ILLEGAL_TERM_VALUE_FOR_ATTRIBUTE},
    {DIAG_PROX, YAZ_BIB1_OPERATOR_UNSUPP},
    {DIAG_BOOLEAN_MODIFIER, YAZ_BIB1_OPERATOR_UNSUPP},
    {DIAG_MASK_POSITION, YAZ_BIB1_UNSUPP_TRUNCATION_ATTRIBUTE},
    {DIAG_NO_RESULT_SET, YAZ_BIB1_RESULT_SET_NO_LONGER_EXISTS_UNILATERALLY_DELETED_BY_},
    {DIAG_RECORD_UNAVAILABLE, YAZ_BIB1_SYSTEM_ERROR_IN_PRESENTING_RECORDS},
    {DIAG_SCHEMA, YAZ_BIB1_RECORD_SYNTAX_UNSUPP},
    {DIAG_RECORD_NOT_IN_SCHEMA, YAZ_BIB1_RECORD_NOT_AVAILABLE_IN_REQUESTED_SYNTAX},
    {DIAG_RECORD_TOO_LARGE, YAZ_BIB1_RECORD_EXCEEDS_MAXIMUM_RECORD_SIZE},
    {DIAG_SORT, YAZ_BIB1_CANNOT_SORT_ACCORDING_TO_SEQUENCE},
    {DIAG_SORT_SEQUENCE, YAZ_BIB1_CANNOT_SORT_ACCORDING_TO_SEQUENCE},
    {DIAG_TOO_MANY_TO_SORT, YAZ_BIB1_TOO_MANY_RECORDS_RETRIEVED},
    {DIAG_SORT_PATH, YAZ_BIB1_CANNOT_SORT_ACCORDING_TO_SEQUENCE},
    {DIAG_SORT_VALUE_MISSING, YAZ_BIB1_CANNOT_SORT_ACCORDING_TO_SEQUENCE},
    {DIAG_TWO_SORTS, YAZ_BIB1_SORT_ILLEGAL_SORT},
    {DIAG_SCAN_POSITION, YAZ_BIB1_SCAN_UNSUPP_VALUE_OF_POSITION_IN_RESPONSE},
    {DIAG_TOO_MANY_TERMS, YAZ_BIB1_SCAN_TOO_MANY_TERMS_REQUESTED_ADDINFO_MAX_TERMS_},
};

int z_bib1_number(const diag *problem)
{
    if (problem->bib1)
        return problem->bib1;
    for (size_t i = 0; i < G_N_ELEMENTS(corrections); i++)
        if (corrections[i].code == problem->code)
            return corrections[i].condition;
    int condition = yaz_diag_srw_to_bib1((int)problem->code);
    return condition == YAZ_BIB1_PERMANENT_SYSTEM_ERROR && diag_is_about_query(problem)
               ? YAZ_BIB1_UNSUPP_SEARCH
               : condition;
}

/* The client knows an index by its use attribute. */
static const char *use_of(arena *arena, const char *name)
{
    const cql_index *index = cql_index_find(name, true);
    int use = index ? index->use : bib1_use_of_index(name);
    return use ? arena_printf(arena, "%d", use) : name;
}

/* Programs read the addinfo of some numbers, for which the standard prescribes a value. The others
 * are read by people. */
static const char *addinfo_of(arena *arena, const diag *problem)
{
    if (!problem->details)
        return problem->reason;
    if (problem->bib1)
        return problem->details;
    switch (problem->code) {
    case DIAG_INDEX:
        return use_of(arena, problem->details);
    case DIAG_DATABASE:
    case DIAG_TOO_MANY_TERMS:
    case DIAG_TOO_MANY_SORT_KEYS:
        return problem->details;
    default:
        return problem->reason;
    }
}

char *z_write_text(const z_writer *writer, const char *text)
{
    return writer->encode ? (char *)writer->encode(writer->context, writer->odr, text)
                          : odr_strdup(writer->odr, text);
}

Z_DefaultDiagFormat *z_diagnostic(const z_writer *writer, const diag *problem)
{
    g_autoptr(arena) scratch = arena_new();
    char *line = text_tidy(scratch, addinfo_of(scratch, problem), NULL);
    line[text_cut(line, strlen(line), MAX_ADDINFO)] = '\0';

    Z_DefaultDiagFormat *made = odr_malloc(writer->odr, sizeof *made);
    made->diagnosticSetId = odr_oiddup(writer->odr, yaz_oid_diagset_bib_1);
    made->condition = odr_intdup(writer->odr, z_bib1_number(problem));
    if (writer->is_version_2) {
        made->which = Z_DefaultDiagFormat_v2Addinfo;
        made->u.v2Addinfo = odr_strdup(writer->odr, arena_take(scratch, g_str_to_ascii(line, "C")));
    } else {
        made->which = Z_DefaultDiagFormat_v3Addinfo;
        made->u.v3Addinfo = z_write_text(writer, line);
    }
    return made;
}

static Z_DiagRec *diagnostic_record(const z_writer *writer, const diag *problem)
{
    Z_DiagRec *made = odr_malloc(writer->odr, sizeof *made);
    *made = (Z_DiagRec){Z_DiagRec_defaultFormat, {z_diagnostic(writer, problem)}};
    return made;
}

Z_DiagRec **z_diagnostic_list(const z_writer *writer, const diag *problem)
{
    Z_DiagRec **list = odr_malloc(writer->odr, sizeof(Z_DiagRec *));
    *list = diagnostic_record(writer, problem);
    return list;
}

Z_Records *z_failure(const z_writer *writer, const diag *problem)
{
    Z_Records *made = odr_malloc(writer->odr, sizeof *made);
    made->which = Z_Records_NSD;
    made->u.nonSurrogateDiagnostic = z_diagnostic(writer, problem);
    return made;
}

Z_Records *z_page_failure(const z_writer *writer, const result_page *page)
{
    const GPtrArray *problems = page->problems;
    if (problems->len == 1 || writer->is_version_2)
        return z_failure(writer, problems->pdata[0]);
    Z_DiagRecs *list = odr_malloc(writer->odr, sizeof *list);
    list->num_diagRecs = (int)problems->len;
    list->diagRecs = odr_malloc(writer->odr, problems->len * sizeof(Z_DiagRec *));
    for (guint i = 0; i < problems->len; i++)
        list->diagRecs[i] = diagnostic_record(writer, problems->pdata[i]);
    Z_Records *made = odr_malloc(writer->odr, sizeof *made);
    made->which = Z_Records_multipleNSD;
    made->u.multipleNonSurDiagnostics = list;
    return made;
}
