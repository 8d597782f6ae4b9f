#include "gateway/frontends/sru/request.h"

#include "base/text/quantity.h"
#include "base/text/text.h"
#include "cql/from_pqf.h"
#include "cql/to_cql.h"
#include "gateway/search/sort_keys.h"

#include <string.h>

#define EVERY_REQUEST                                                                              \
    "version operation recordPacking recordXMLEscaping stylesheet httpAccept responseType "        \
    "renderedBy extraRequestData "
#define SCAN_ONLY "scanClause responsePosition maximumTerms "
#define SEARCH_ONLY                                                                                \
    "query queryType startRecord maximumRecords recordSchema recordXPath resultSetTTL sortKeys "   \
    "facetLimit facetStart facetSort facetCount"

static const char *const version_names[] = {
    [SRU_1_1] = "1.1", [SRU_1_2] = "1.2", [SRU_2_0] = "2.0"};

static const struct {
    const char *name;
    const char *implied_by;
} operations[] = {
    [SRU_EXPLAIN] = {"explain", NULL},
    [SRU_SEARCH] = {"searchRetrieve", "query"},
    [SRU_SCAN] = {"scan", "scanClause"},
};

const char *sru_version_name(sru_version version)
{
    return version_names[version];
}

static bool refuse_value(sru_request *self, const char *name, const char *wanted)
{
    return diag_fail(&self->problem, DIAG_PARAMETER_VALUE, name, "%s must be %s", name, wanted);
}

static bool refuse_missing(sru_request *self, const char *name)
{
    return diag_fail(&self->problem, DIAG_PARAMETER_MISSING, name, "the request needs %s", name);
}

/* A client is answered in the latest version that is not later than the one that it asks for. */
static void read_version(sru_request *self, sru_version highest)
{
    const char *text = parameters_get(self->given, "version");
    self->version = highest;
    if (!text)
        return;
    char *end;
    double asked = g_ascii_strtod(text, &end);
    if (*end || text[strspn(text, "0123456789.")] || asked < 1.1) {
        self->version = SRU_1_1;
        diag_set(&self->problem, DIAG_VERSION, version_names[highest],
                 "srugate speaks 1.1, 1.2 and 2.0");
        return;
    }
    self->version = MIN(highest, asked < 1.2 ? SRU_1_1 : asked < 2.0 ? SRU_1_2 : SRU_2_0);
}

static void read_operation(sru_request *self)
{
    const char *name = parameters_get(self->given, "operation");
    for (sru_operation each = 0; each < G_N_ELEMENTS(operations); each++) {
        if (name && text_is_one_of(name, operations[each].name)) {
            self->operation = each;
            return;
        }
        if (operations[each].implied_by && parameters_has(self->given, operations[each].implied_by))
            self->operation = each;
    }
    if (parameters_has(self->given, "x-pquery"))
        self->operation = SRU_SEARCH;
    if (name)
        diag_set(&self->problem, DIAG_OPERATION, name,
                 "the operations are searchRetrieve, scan and explain");
    else if (self->version != SRU_2_0 && self->operation != SRU_EXPLAIN)
        refuse_missing(self, "operation");
}

/* Another operation's parameters are accepted, since clients send them and they change nothing. */
static bool check_names(sru_request *self)
{
    for (const parameter *each = self->given->first; each; each = each->next)
        if (!text_after(each->name, "x-") && !text_after(each->name, "facetLimit:") &&
            !text_is_one_of(each->name, EVERY_REQUEST SCAN_ONLY SEARCH_ONLY))
            return diag_fail(&self->problem, DIAG_PARAMETER, each->name,
                             "SRU has no parameter \"%s\"", each->name);
    return true;
}

static bool read_packing(sru_request *self)
{
    const char *packing = parameters_get(self->given, "recordPacking");
    const char *escaping = parameters_get(self->given, "recordXMLEscaping");
    /* 2.0 gave recordPacking a new meaning, and its clients still send the old one. */
    if (packing && self->version == SRU_2_0 && text_is_one_of(packing, "packed unpacked"))
        packing = NULL;
    const char *asked[] = {packing, escaping};
    for (size_t i = 0; i < G_N_ELEMENTS(asked); i++) {
        if (asked[i] && !text_is_one_of(asked[i], "xml string"))
            return diag_fail(&self->problem, DIAG_PACKING, asked[i],
                             "records come as xml or as a string");
        self->as_string = asked[i] ? text_is_one_of(asked[i], "string") : self->as_string;
    }
    return true;
}

static bool read_presentation(sru_request *self)
{
    const char *renderer = parameters_get(self->given, "renderedBy");
    const char *accepted = parameters_get(self->given, "httpAccept");
    if (renderer && !text_is_one_of(renderer, "client"))
        return diag_fail(&self->problem, DIAG_STYLESHEETS, NULL,
                         "only the client can apply a stylesheet");
    if (accepted && !strstr(accepted, "xml") && !strchr(accepted, '*'))
        return refuse_value(self, "httpAccept", "an XML type");
    if (parameters_get(self->given, "responseType"))
        return refuse_value(self, "responseType", "left out");

    return read_packing(self);
}

static bool read_flag(sru_request *self, const char *name, bool *flag)
{
    const char *text = parameters_get(self->given, name);
    return !text || text_to_flag(text, flag) || refuse_value(self, name, "1 or 0");
}

static bool read_extensions(sru_request *self)
{
    const char *timeout = parameters_get(self->given, "x-timeout");
    if (timeout &&
        (!quantity_of_time(timeout, &self->request.timeout) || self->request.timeout == 0))
        return refuse_value(self, "x-timeout", "a time such as 2s or 500ms");
    if (!search_request_read_group(&self->request, parameters_get(self->given, "x-group")))
        return refuse_value(self, "x-group", "works or none");
    if (!search_request_read_work(&self->request, parameters_get(self->given, "x-work")))
        return refuse_value(self, "x-work", "the id of a work, as x-group=works gives it");
    bool suggests = true;
    if (!read_flag(self, "x-suggest", &suggests))
        return false;
    self->request.correcting = suggests ? CORRECTION_SUGGESTED : CORRECTION_UNWANTED;
    return read_flag(self, "x-diagnostics", &self->warn_of_partial) &&
           read_flag(self, "x-debug", &self->debug);
}

static bool read_number(sru_request *self, const char *name, size_t least, size_t *number)
{
    return parameters_read_count(self->given, name, least, number) ||
           refuse_value(self, name, least ? "a whole number from 1" : "a whole number from 0");
}

static bool read_schema(sru_request *self, const config *config)
{
    const char *name = parameters_get(self->given, "recordSchema");
    if (!hit_schema_find(&self->schema, config, name))
        return diag_fail(&self->problem, DIAG_SCHEMA, name,
                         "explain lists the schemas that there are");
    return !parameters_get(self->given, "recordXPath") ||
           diag_fail(&self->problem, DIAG_XPATH, NULL, "records come whole");
}

static bool read_query(sru_request *self, const cql_options *options)
{
    const char *text = parameters_get(self->given, "query");
    const char *type = parameters_get(self->given, "queryType");
    const char *pqf = type && text_is_one_of(type, "pqf") ? text : NULL;
    pqf = text ? pqf : parameters_get(self->given, "x-pquery");
    if (!text && !pqf)
        return refuse_missing(self, "query");
    if (type && !text_is_one_of(type, "cql pqf"))
        return refuse_value(self, "queryType", "cql or pqf");

    self->query =
        pqf ? cql_from_pqf(pqf, options, &self->problem) : cql_parse(text, options, &self->problem);
    self->query_text =
        pqf && self->query ? arena_take(self->given->arena, cql_to_cql(self->query)) : text;
    return self->query;
}

static void read_search(sru_request *self, const config *config)
{
    search_request *asked = &self->request;
    const char *sort_keys = parameters_get(self->given, "sortKeys");
    size_t seconds = 0;
    asked->count = SRU_DEFAULT_PAGE;
    if (!read_query(self, &config->cql) || !read_number(self, "startRecord", 1, &asked->start) ||
        !read_number(self, "maximumRecords", 0, &asked->count) ||
        !read_number(self, "resultSetTTL", 0, &seconds) || !read_schema(self, config) ||
        !sort_keys_from_parameter(sort_keys ? sort_keys : "", &asked->order, &self->problem) ||
        !facet_request_read(self->given, &self->facets, &self->problem))
        return;
    asked->has_lifetime = parameters_get(self->given, "resultSetTTL");
    asked->lifetime = (milliseconds)MIN(seconds, G_MAXINT) * 1000;
    asked->sample = self->facets.is_asked ? config->limits.facet_records : 0;
    asked->facets = facet_request_selection(&self->facets);
}

static void read_scan(sru_request *self, const config *config)
{
    const char *clause = parameters_get(self->given, "scanClause");
    const char *pqf = parameters_get(self->given, "x-pScanClause");
    self->request.count = SRU_DEFAULT_TERMS;
    if (!clause && !pqf)
        refuse_missing(self, "scanClause");
    else if (read_number(self, "responsePosition", 0, &self->request.start) &&
             read_number(self, "maximumTerms", 1, &self->request.count))
        self->query = (clause ? cql_parse : cql_from_pqf_scan)(clause ? clause : pqf, &config->cql,
                                                               &self->problem);
}

sru_request sru_request_read(const parameters *given, sru_version highest, const config *config)
{
    sru_request self = {.given = given,
                        .request.start = 1,
                        .stylesheet = parameters_get(given, "stylesheet"),
                        .problem = given->problem ? diag_copy(given->problem) : NULL};
    read_version(&self, highest);
    read_operation(&self);
    if (self.problem || !check_names(&self) || !read_presentation(&self) || !read_extensions(&self))
        return self;
    if (self.operation == SRU_SEARCH)
        read_search(&self, config);
    else if (self.operation == SRU_SCAN)
        read_scan(&self, config);
    self.request.query = self.query;
    return self;
}

void sru_request_clear(sru_request *request)
{
    g_clear_pointer(&request->problem, diag_free);
    g_clear_pointer(&request->query, cql_query_unref);
}
