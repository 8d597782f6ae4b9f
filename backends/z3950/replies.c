#include "backends/z3950/replies.h"

#include "backends/z3950/opac.h"
#include "backends/z3950/settings.h"
#include "base/text/text.h"
#include "records/formats/formats.h"
#include "records/marc/charset.h"

#include <yaz/diagbib1.h>
#include <yaz/oid_db.h>
#include <yaz/srw.h>

enum { MAX_ADDED_TEXT = 200 };

/* These replace YAZ's mapping where it gives a number that SRU has withdrawn or never had, or one
 * that blames the client's request for a fault between us and the target. */
static const struct {
    int bib1;
    diag_code sru;
} corrections[] = {
    {YAZ_BIB1_RESULT_SET_NO_LONGER_EXISTS_UNILATERALLY_DELETED_BY_, DIAG_UNAVAILABLE},
    {YAZ_BIB1_SPECIFIED_RESULT_SET_DOES_NOT_EXIST, DIAG_UNAVAILABLE},
    {YAZ_BIB1_RESOURCES_EXHAUSTED_NO_RESULTS_AVAILABLE, DIAG_UNAVAILABLE},
    {YAZ_BIB1_SYSTEM_ERROR_IN_PRESENTING_RECORDS, DIAG_SYSTEM},
    {YAZ_BIB1_PRESENT_REQUEST_OUT_OF_RANGE, DIAG_SYSTEM},
    {YAZ_BIB1_QUERY_TYPE_UNSUPP, DIAG_QUERY_FEATURE},
    {YAZ_BIB1_UNSUPP_ATTRIBUTE_TYPE, DIAG_QUERY_FEATURE},
    {YAZ_BIB1_ACCESS_TO_SPECIFIED_DATABASE_DENIED, DIAG_AUTHENTICATION},
    {YAZ_BIB1_INIT_AC_MAXIMUM_NUMBER_OF_SIMULTANEOUS_SESSIONS_FOR_, DIAG_UNAVAILABLE},
    {YAZ_BIB1_SERVICE_UNSUPP_FOR_THIS_DATABASE, DIAG_SYSTEM},
    {1007, DIAG_SYSTEM},
    {1074, DIAG_SYSTEM},
};

static const Z_DefaultDiagFormat *in_default_format(const Z_DiagRec *diagnostic)
{
    static Odr_int unspecified = YAZ_BIB1_UNSPECIFIED_ERROR;
    static const Z_DefaultDiagFormat unknown = {.condition = &unspecified};
    return diagnostic->which == Z_DiagRec_defaultFormat ? diagnostic->u.defaultFormat : &unknown;
}

static const Z_DefaultDiagFormat *find_diagnostic(const Z_Records *records)
{
    if (records && records->which == Z_Records_NSD)
        return records->u.nonSurrogateDiagnostic;
    if (records && records->which == Z_Records_multipleNSD &&
        records->u.multipleNonSurDiagnostics->num_diagRecs > 0)
        return in_default_format(records->u.multipleNonSurDiagnostics->diagRecs[0]);
    return NULL;
}

static int condition_of(const Z_DefaultDiagFormat *diagnostic)
{
    Odr_int condition = *diagnostic->condition;
    return condition > 0 && condition <= G_MAXINT ? (int)condition : YAZ_BIB1_UNSPECIFIED_ERROR;
}

int z_condition(const Z_Records *records)
{
    const Z_DefaultDiagFormat *diagnostic = find_diagnostic(records);
    return diagnostic ? condition_of(diagnostic) : 0;
}

/* A Z39.50 client is given the target's own number for an attribute that it has refused, since SRU
 * has no number for some of those. */
static bool refuses_attribute(int condition)
{
    return condition >= YAZ_BIB1_UNSUPP_RELATION_ATTRIBUTE &&
           condition <= YAZ_BIB1_UNSUPP_ATTRIBUTE_COMBI;
}

/* The target's own text is passed on only in a diagnostic about the query. In any other it may
 * reveal a user's name, a password or a path. */
static void add_target_text(diag *problem, const char *added)
{
    if (!added || !*added || !diag_is_about_query(problem))
        return;
    g_autofree char *start = g_strndup(added, MAX_ADDED_TEXT);
    g_autofree char *text = text_one_line(start);
    g_autofree char *plain = problem->reason;
    const cql_index *index =
        problem->code == DIAG_INDEX ? cql_index_for_use(strtol(text, NULL, 10)) : NULL;
    problem->details = g_strdup(index ? index->name : text);
    problem->reason = g_strdup_printf("%s of %s", plain, text);
}

static diag *convert(int condition, const char *added)
{
    diag_code code = yaz_diag_bib1_to_srw(condition);
    for (size_t i = 0; i < G_N_ELEMENTS(corrections); i++)
        if (corrections[i].bib1 == condition)
            code = corrections[i].sru;
    diag *problem = diag_new(code, NULL, "the target says \"%s\" (Bib-1 %d)",
                             diagbib1_str(condition), condition);
    problem->bib1 = refuses_attribute(condition) ? condition : 0;
    add_target_text(problem, added);
    return problem;
}

diag *z_problem(const Z_Records *records)
{
    const Z_DefaultDiagFormat *diagnostic = find_diagnostic(records);
    return convert(condition_of(diagnostic), diagnostic->u.v2Addinfo);
}

diag *z_init_problem(Z_InitResponse *reply)
{
    const Z_DefaultDiagFormat *diagnostic = yaz_decode_init_diag(0, reply);
    if (diagnostic)
        return convert(condition_of(diagnostic), NULL);
    return diag_new(DIAG_AUTHENTICATION, NULL, "the target refused the session");
}

char *z_init_identity(const Z_InitResponse *reply)
{
    const char *parts[] = {reply->implementationName, reply->implementationId,
                           reply->implementationVersion};
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_append_printf(text, "%s%.*s", i > 0 ? "; " : "", MAX_ADDED_TEXT,
                               parts[i] ? parts[i] : "");
    return g_utf8_make_valid(text->str, -1);
}

static diag *first_problem(Z_DiagRec **diagnostics, int count, diag_code otherwise,
                           const char *what)
{
    if (count == 0)
        return diag_new(otherwise, NULL, "the target could not %s, and gave no reason", what);
    const Z_DefaultDiagFormat *diagnostic = in_default_format(diagnostics[0]);
    return convert(condition_of(diagnostic), diagnostic->u.v2Addinfo);
}

diag *z_sort_problem(const Z_SortResponse *reply)
{
    if (*reply->sortStatus == Z_SortResponse_success)
        return NULL;
    g_autoptr(diag) cause =
        first_problem(reply->diagnostics, reply->num_diagnostics, DIAG_SORT, "sort");
    return diag_new(DIAG_SORT, NULL, "%s", cause->reason);
}

static const char *decode_term(arena *arena, const source_settings *settings, const char *bytes,
                               size_t length)
{
    const char *of_queries = z3950_settings_of(settings)->query_charset;
    const char *charset = of_queries ? of_queries : settings->charset;
    return bytes ? charset_decode_alone(arena, bytes, length, charset) : NULL;
}

diag *z_add_terms(const Z_ScanResponse *reply, const source_settings *settings, batch *batch)
{
    const Z_ListEntries *list = reply->entries ? reply->entries : &(Z_ListEntries){0};
    if (*reply->scanStatus == Z_Scan_failure ||
        (list->num_entries == 0 && list->num_nonsurrogateDiagnostics > 0))
        return first_problem(list->nonsurrogateDiagnostics, list->num_nonsurrogateDiagnostics,
                             DIAG_SYSTEM, "scan");

    g_autoptr(arena) scratch = arena_new();
    for (int i = 0; i < list->num_entries; i++) {
        const Z_TermInfo *info = list->entries[i]->u.termInfo;
        if (list->entries[i]->which != Z_Entry_termInfo)
            continue;
        const Z_Term *term = info->term;
        const char *display = info->displayTerm;
        display = decode_term(scratch, settings, display, display ? strlen(display) : 0);
        const char *value =
            term->which == Z_Term_general
                ? decode_term(scratch, settings, term->u.general->buf, term->u.general->len)
            : term->which == Z_Term_characterString
                ? decode_term(scratch, settings, term->u.characterString,
                              strlen(term->u.characterString))
                : display;
        if (value)
            batch_add_term(batch, value, display,
                           info->globalOccurrences ? *info->globalOccurrences : -1);
    }
    return NULL;
}

/* Targets confuse the labels of MARC 21 and UNIMARC, so either label is accepted, and the record's
 * content decides which it is. */
static bool is_readable_marc(const Odr_oid *syntax, const source_settings *settings)
{
    return !syntax || !oid_oidcmp(syntax, yaz_oid_recsyn_usmarc) ||
           !oid_oidcmp(syntax, yaz_oid_recsyn_unimarc) ||
           (settings->syntax.marc && yaz_oid_is_iso2709(syntax));
}

static void add_record(const Z_External *external, const source_settings *settings, batch *batch)
{
    if (external->which == Z_External_OPAC && external->u.opac->bibliographicRecord) {
        add_record(external->u.opac->bibliographicRecord, settings, batch);
        GArray *records = batch->records;
        opac_add_holdings(external->u.opac, settings,
                          &g_array_index(records, fetched_record, records->len - 1).holdings);
        return;
    }
    const Odr_oid *syntax = external->direct_reference;
    bool is_xml = syntax && (!oid_oidcmp(syntax, yaz_oid_recsyn_xml) ||
                             !oid_oidcmp(syntax, yaz_oid_recsyn_application_xml));
    const Odr_oct *bytes = external->u.octet_aligned;
    char name[OID_STR_MAX];
    if (external->which != Z_External_octet || !(is_xml || is_readable_marc(syntax, settings)))
        batch_add_fault(batch, "it came as %s, which srugate does not read",
                        syntax ? yaz_oid_to_string_buf(syntax, NULL, name) : "an unnamed syntax");
    else if (is_xml)
        batch_add_unread_xml(batch, bytes->buf, bytes->len);
    else
        batch_add(batch, format_for_syntax(settings->syntax.marc), settings->charset, bytes->buf,
                  bytes->len);
}

/* A deleted record is no hit. Another srugate says the same of the positions that its list has
 * turned out not to have. */
static void add_surrogate(const Z_DiagRec *surrogate, batch *batch)
{
    int condition = condition_of(in_default_format(surrogate));
    g_autoptr(diag) problem = convert(condition, NULL);
    batch_add_fault(batch, "%s", problem->reason);
    g_array_index(batch->records, fetched_record, batch->records->len - 1).is_excluded =
        condition == YAZ_BIB1_RECORD_DELETED;
}

bool z_has_records(const Z_Records *records)
{
    return records && records->which == Z_Records_DBOSD &&
           records->u.databaseOrSurDiagnostics->num_records > 0;
}

size_t z_add_records(const Z_Records *records, const source_settings *settings, size_t room,
                     batch *batch)
{
    if (!z_has_records(records))
        return 0;
    const Z_NamePlusRecordList *list = records->u.databaseOrSurDiagnostics;
    size_t count = MIN((size_t)list->num_records, room);
    for (size_t i = 0; i < count; i++) {
        const Z_NamePlusRecord *item = list->records[i];
        if (item->which == Z_NamePlusRecord_databaseRecord) {
            add_record(item->u.databaseRecord, settings, batch);
        } else if (item->which == Z_NamePlusRecord_surrogateDiagnostic) {
            add_surrogate(item->u.surrogateDiagnostic, batch);
        } else {
            batch_add_fault(batch, "it came in fragments");
        }
    }
    return count;
}
