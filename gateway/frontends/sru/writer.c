#include "gateway/frontends/sru/writer.h"

static const struct {
    const char *element;
    const char *namespace_in_2_0;
} replies[] = {
    [SRU_EXPLAIN] = {"zs:explainResponse", OASIS "sruResponse"},
    [SRU_SEARCH] = {"zs:searchRetrieveResponse", OASIS "sruResponse"},
    [SRU_SCAN] = {"zs:scanResponse", OASIS "scan"},
};

void sru_open_reply(xml_writer *xml, const sru_request *request)
{
    bool is_2_0 = request->version == SRU_2_0;
    xml_open(xml, replies[request->operation].element);
    xml_attribute(xml, "xmlns:zs",
                  is_2_0 ? replies[request->operation].namespace_in_2_0 : ZING "srw/");
    xml_element(xml, "zs:version", is_2_0 ? NULL : sru_version_name(request->version));
}

void sru_write_record_data(xml_writer *xml, const sru_request *request, const char *schema,
                           sru_content_fn *write, const void *context)
{
    xml_element(xml, "zs:recordSchema", schema);
    xml_element(xml, request->version == SRU_2_0 ? "zs:recordXMLEscaping" : "zs:recordPacking",
                request->as_string ? "string" : "xml");
    xml_open(xml, "zs:recordData");
    if (request->as_string) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_auto(xml_writer) inner = xml_writer_on(text);
        write(&inner, context);
        xml_text(xml, text->str);
    } else {
        write(xml, context);
    }
    xml_close(xml);
}

static void write_diagnostic(xml_writer *xml, sru_version version, const diag *problem)
{
    g_autofree char *uri = g_strdup_printf("info:srw/diagnostic/1/%d", problem->code);
    g_autofree char *message = diag_message(problem);
    xml_open(xml, "diag:diagnostic");
    xml_attribute(xml, "xmlns:diag",
                  version == SRU_2_0 ? OASIS "diagnostic" : ZING "srw/diagnostic/");
    xml_element(xml, "diag:uri", uri);
    xml_element(xml, "diag:details", problem->details);
    xml_element(xml, "diag:message", message);
    xml_close(xml);
}

typedef struct {
    sru_version version;
    const diag *problem;
} surrogate_diagnostic;

static void write_surrogate(xml_writer *xml, const void *context)
{
    const surrogate_diagnostic *self = context;
    write_diagnostic(xml, self->version, self->problem);
}

void sru_write_surrogate(xml_writer *xml, const sru_request *request, diag_code code,
                         const char *reason)
{
    g_autoptr(diag) problem = diag_new(code, NULL, "%s", reason);
    sru_write_record_data(xml, request, DIAGNOSTICS_SCHEMA, write_surrogate,
                          &(surrogate_diagnostic){request->version, problem});
}

static void write_token_element(xml_writer *xml, const char *element, const char *text)
{
    xml_open(xml, element);
    xml_attribute(xml, "xmlns", "info:srw/extension/2/auth-1.0");
    xml_text(xml, text);
    xml_close(xml);
}

bool sru_open_extra_data(xml_writer *xml, const sru_reply *reply)
{
    const exchange *exchange = reply->exchange;
    if (!reply->page && !exchange->caller.token)
        return false;
    xml_open(xml, "zs:extraResponseData");
    if (exchange->caller.token) {
        write_token_element(xml, "authenticationToken", exchange->caller.token);
        write_token_element(xml, "authenticationTokenIdleTime",
                            arena_printf(exchange->arena, "%" G_GINT64_FORMAT,
                                         exchange->caller.config->limits.token_idle / 1000));
    }
    return true;
}

void sru_write_problems(xml_writer *xml, const sru_reply *reply)
{
    const sru_request *request = reply->request;
    const result_page *page = reply->page;
    /* Common clients discard a page that has any diagnostic, so this one must be asked for. */
    bool warns = page && page->problems->len == 0 && request->warn_of_partial &&
                 !result_page_is_complete(page);
    g_autoptr(diag) partial =
        warns ? diag_new(DIAG_PARTIAL, NULL, "extraResponseData says what is missing") : NULL;
    const diag *lone = page ? partial : request->problem;
    if (!lone && !(page && page->problems->len > 0))
        return;

    xml_open(xml, "zs:diagnostics");
    if (lone)
        write_diagnostic(xml, request->version, lone);
    for (guint i = 0; page && i < page->problems->len; i++)
        write_diagnostic(xml, request->version, page->problems->pdata[i]);
    xml_close(xml);
}
