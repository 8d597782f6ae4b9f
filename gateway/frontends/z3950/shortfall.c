#include "gateway/frontends/z3950/shortfall.h"

#include <yaz/oid_db.h>
#include <yaz/otherinfo.h>
#include <yaz/pquery.h>

static Z_QueryExpression *new_expression(const z_writer *writer, const char *text)
{
    const char *encoded = z_write_text(writer, text);
    Z_QueryExpressionTerm *term = odr_malloc(writer->odr, sizeof *term);
    *term = (Z_QueryExpressionTerm){
        .queryTerm = z_Term_create(writer->odr, Z_Term_general, encoded, strlen(encoded))};
    Z_QueryExpression *made = odr_malloc(writer->odr, sizeof *made);
    *made = (Z_QueryExpression){Z_QueryExpression_term, {term}};
    return made;
}

/* The remark goes where both yaz-client and ZOOM show a text. Each text may be NULL. */
static Z_SearchInfoReport_s *new_entry(const z_writer *writer, const char *id, const char *remark)
{
    Z_SearchInfoReport_s *entry = odr_malloc(writer->odr, sizeof *entry);
    *entry = (Z_SearchInfoReport_s){.subqueryId = id ? z_write_text(writer, id) : NULL,
                                    .fullQuery = odr_booldup(writer->odr, true),
                                    .subqueryInterpretation =
                                        remark ? new_expression(writer, remark) : NULL};
    return entry;
}

static Z_SearchInfoReport_s *entry_of_source(const z_writer *writer, const source_report *report)
{
    g_autofree char *missing =
        source_report_is_complete(report) ? NULL : source_report_shortfall(report);
    g_autofree char *remark =
        missing
            ? g_strconcat(report->state == SOURCE_OK ? "partial" : source_report_state_name(report),
                          ": ", missing, NULL)
            : NULL;
    Z_SearchInfoReport_s *entry = new_entry(writer, report->source->name, remark);
    if (report->counted)
        entry->subqueryCount = odr_intdup(writer->odr, (Odr_int)source_report_hits(report));
    return entry;
}

Z_OtherInformation *z_shortfall_by_source(const z_writer *writer, const result_page *page,
                                          const char *note)
{
    ODR odr = writer->odr;
    if (writer->is_version_2 || page->reports->len == 0)
        return NULL;
    Z_SearchInfoReport *report = odr_malloc(odr, sizeof *report);
    *report = (Z_SearchInfoReport){
        0, odr_malloc(odr, (page->reports->len + 1) * sizeof(Z_SearchInfoReport_s *))};
    for (guint i = 0; i < page->reports->len; i++)
        report->elements[report->num++] = entry_of_source(writer, page->reports->pdata[i]);
    if (note)
        report->elements[report->num++] = new_entry(writer, NULL, note);

    Z_External *external = odr_malloc(odr, sizeof *external);
    *external = (Z_External){.direct_reference = (Odr_oid *)yaz_oid_userinfo_searchresult_1,
                             .which = Z_External_searchResult1,
                             .u.searchResult1 = report};
    Z_OtherInformation *list = NULL;
    Z_OtherInformationUnit *unit = yaz_oi_update(&list, odr, NULL, 0, false);
    unit->which = Z_OtherInfo_externallyDefinedInfo;
    unit->information.externallyDefinedInfo = external;
    return list;
}

Z_OtherInformation *z_shortfall_as_text(const z_writer *writer, const char *text)
{
    if (!text || writer->is_version_2)
        return NULL;
    Z_OtherInformation *list = NULL;
    Z_OtherInformationUnit *unit = yaz_oi_update(&list, writer->odr, NULL, 0, false);
    unit->which = Z_OtherInfo_characterInfo;
    unit->information.characterInfo = z_write_text(writer, text);
    return list;
}
