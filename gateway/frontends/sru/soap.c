#include "gateway/frontends/sru/soap.h"

#include "base/text/text.h"
#include "base/xml/reader.h"
#include "srwH.h"

#define ENVELOPE_1_1 "http://schemas.xmlsoap.org/soap/envelope/"
#define ENVELOPE_1_2 "http://www.w3.org/2003/05/soap-envelope"
#define REQUESTS_1_X "http://www.loc.gov/zing/srw/"
#define REQUESTS_2_0                                                                               \
    "http://docs.oasis-open.org/ns/search-ws/sruRequest "                                          \
    "http://docs.oasis-open.org/ns/search-ws/scan"

/* gSOAP passes over these. They mean nothing in SOAP, or are read from libxml2's tree. */
#define IGNORED_ELEMENTS                                                                           \
    "stylesheet extraRequestData httpAccept renderedBy responseType implementationId"

/* gSOAP finds this table by its name. */
__attribute__((visibility("default"))) struct Namespace namespaces[] = {
    {"SOAP-ENV", ENVELOPE_1_1, ENVELOPE_1_2, NULL},
    {"SOAP-ENC", "http://schemas.xmlsoap.org/soap/encoding/",
     "http://www.w3.org/2003/05/soap-encoding", NULL},
    {0},
};

#define MEMBER(name)                                                                               \
    {                                                                                              \
#name, offsetof(struct srw__request, name)                                                 \
    }
static const struct {
    const char *name;
    size_t offset;
} members[] = {
    MEMBER(version),
    MEMBER(query),
    MEMBER(queryType),
    MEMBER(startRecord),
    MEMBER(maximumRecords),
    MEMBER(recordPacking),
    MEMBER(recordXMLEscaping),
    MEMBER(recordSchema),
    MEMBER(recordXPath),
    MEMBER(resultSetTTL),
    MEMBER(sortKeys),
    MEMBER(scanClause),
    MEMBER(responsePosition),
    MEMBER(maximumTerms),
    MEMBER(facetLimit),
    MEMBER(facetStart),
    MEMBER(facetSort),
    MEMBER(facetCount),
    {"x-pquery", offsetof(struct srw__request, pQuery)},
    {"x-pScanClause", offsetof(struct srw__request, pScanClause)},
};

static int append_output(struct soap *soap, const char *bytes, size_t length)
{
    g_string_append_len(soap->user, bytes, (gssize)length);
    return SOAP_OK;
}

/* A gSOAP context is large, so all requests share one. */
static struct soap *soap_context(void)
{
    static struct soap *soap;
    if (!soap) {
        soap = soap_new1(SOAP_C_UTFSTRING | SOAP_XML_TREE | SOAP_ENC_PLAIN | SOAP_IO_BUFFER);
        soap_set_namespaces(soap, namespaces);
        soap->fsend = append_output;
        soap->encodingStyle = NULL;
    }
    return soap;
}

const char *soap_media_type(soap_version version)
{
    return version == SOAP_1_2 ? "application/soap+xml; charset=utf-8" : "text/xml; charset=utf-8";
}

void soap_write_reply(soap_version version, GString *out, loop_fn *write_body, void *context)
{
    struct soap *soap = soap_context();
    soap->user = out;
    soap->error = SOAP_OK;
    soap_set_version(soap, (short)version);
    soap_begin_send(soap);
    soap_envelope_begin_out(soap);
    soap_body_begin_out(soap);
    soap_flush(soap);
    write_body(context);
    soap_body_end_out(soap);
    soap_envelope_end_out(soap);
    soap_end_send(soap);
    soap_end(soap);
}

static void write_fault(void *code_and_reason)
{
    const char **texts = code_and_reason;
    *soap_faultcode(soap_context()) = texts[0];
    *soap_faultstring(soap_context()) = texts[1];
    soap_putfault(soap_context());
}

/* A NULL `code` blames the sender. */
static bool refuse(exchange *exchange, soap_version version, const char *code, const char *reason)
{
    bool is_senders = !code;
    if (is_senders)
        code = version == SOAP_1_2 ? "SOAP-ENV:Sender" : "SOAP-ENV:Client";
    g_autofree char *line = text_one_line(reason);
    soap_write_reply(version, exchange->http->reply, write_fault, (const char *[]){code, line});
    http_message_finish(exchange->http,
                        version == SOAP_1_2 && is_senders ? HTTP_BAD_REQUEST : HTTP_SERVER_ERROR,
                        soap_media_type(version));
    return false;
}

static const char *local_name(const char *tag)
{
    return strchr(tag, ':') ? strchr(tag, ':') + 1 : tag;
}

static int note_unknown(struct soap *soap, const char *tag)
{
    parameters *given = soap->user;
    const char *name = local_name(tag);
    if (soap->mustUnderstand && !soap->other)
        return SOAP_MUSTUNDERSTAND;
    if (soap->part == SOAP_IN_BODY && !text_is_one_of(name, IGNORED_ELEMENTS) &&
        !text_after(name, "x-"))
        diag_set(&given->problem, DIAG_PARAMETER, name,
                 "\"%s\" is repeated, or is no parameter of SRU", name);
    return SOAP_OK;
}

static int parse(const char *envelope, parameters *given)
{
    struct soap *soap = soap_context();
    struct srw__request request;
    soap_begin(soap);
    soap->is = envelope;
    soap->user = given;
    soap->fignore = note_unknown;
    if (!soap_begin_recv(soap) && !soap_envelope_begin_in(soap) && !soap_recv_header(soap) &&
        !soap_body_begin_in(soap)) {
        /* The parameters have the namespace of their request, which is one of several. */
        soap_set_imode(soap, SOAP_XML_IGNORENS);
        soap->mode |= SOAP_XML_IGNORENS;
        soap_get_srw__request(soap, &request, "", NULL);
        soap_clr_imode(soap, SOAP_XML_IGNORENS);
    }
    int error = soap->error;
    for (size_t i = 0; i < G_N_ELEMENTS(members) && !error; i++) {
        const char *value = G_STRUCT_MEMBER(char *, &request, members[i].offset);
        if (value)
            parameters_add(given, members[i].name, value);
    }
    soap->is = NULL;
    soap_end(soap);
    return error;
}

/* The parameter x-debug of a GET is the element <debug> in extraRequestData here, and so on. */
static void read_extensions(xmlNode *request, parameters *given)
{
    xmlNode *extra = xml_child(request, "extraRequestData");
    for (xmlNode *each = xmlFirstElementChild(extra ? extra : request); each;
         each = xmlNextElementSibling(each)) {
        const char *name = (const char *)each->name;
        if (extra || text_after(name, "x-"))
            parameters_add(given,
                           text_after(name, "x-") ? name : arena_printf(given->arena, "x-%s", name),
                           xml_content(given->arena, each));
    }
}

void soap_read_extensions(const exchange *exchange, parameters *given)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(xmlDoc) document =
        xml_parse(XML_KIND_REQUEST, exchange->http->body->str, exchange->http->body->len,
                  http_message_charset(exchange->http), &error);
    read_extensions(xmlFirstElementChild(xml_child(xmlDocGetRootElement(document), "Body")), given);
}

static bool read_operation(const xmlNode *request, parameters *given, soap_binding *binding)
{
    const char *name = request ? (const char *)request->name : "";
    if (!g_str_has_suffix(name, "Request") ||
        !text_is_one_of(xml_namespace(request), REQUESTS_1_X " " REQUESTS_2_0))
        return false;
    binding->highest = text_is_one_of(xml_namespace(request), REQUESTS_1_X) ? SRU_1_2 : SRU_2_0;
    parameters_add(given, "operation",
                   arena_strndup(given->arena, name, strlen(name) - strlen("Request")));
    return true;
}

/* gSOAP alone would take mismatched tags and bad UTF-8, and refuse UTF-16. So libxml2 reads the
 * body first, and gSOAP gets it from there. The limit on a request's nodes bounds gSOAP's lists of
 * attributes and namespaces too. */
bool soap_read_request(exchange *exchange, parameters *given, soap_binding *binding)
{
    binding->version =
        http_message_has_type(exchange->http, "application/soap+xml") ? SOAP_1_2 : SOAP_1_1;
    g_autoptr(GError) error = NULL;
    g_autoptr(xmlDoc) document =
        xml_parse(XML_KIND_REQUEST, exchange->http->body->str, exchange->http->body->len,
                  http_message_charset(exchange->http), &error);
    if (!document)
        return refuse(
            exchange, binding->version, NULL,
            arena_printf(exchange->arena, "The body is not acceptable XML: %s", error->message));

    xmlNode *envelope = xmlDocGetRootElement(document);
    if (!xml_is_named(envelope, "Envelope"))
        return refuse(exchange, binding->version, NULL, "The body is not a SOAP envelope");
    if (!text_is_one_of(xml_namespace(envelope), ENVELOPE_1_1 " " ENVELOPE_1_2))
        return refuse(exchange, binding->version, "SOAP-ENV:VersionMismatch",
                      "The envelope is neither SOAP 1.1 nor 1.2");
    binding->version = text_is_one_of(xml_namespace(envelope), ENVELOPE_1_2) ? SOAP_1_2 : SOAP_1_1;

    xmlNode *request = xmlFirstElementChild(xml_child(envelope, "Body"));
    if (!read_operation(request, given, binding))
        return refuse(exchange, binding->version, NULL,
                      "The Body must hold an SRU request, such as a searchRetrieveRequest in the "
                      "namespace " REQUESTS_1_X);
    read_extensions(request, given);

    /* Without an encoding, each letter of an attribute beyond ASCII is written as a reference. */
    if (!document->encoding)
        document->encoding = xmlStrdup(BAD_CAST "UTF-8");
    g_autoptr(GBytes) clean = xml_serialise(envelope);
    int fault = parse(
        arena_strndup(given->arena, g_bytes_get_data(clean, NULL), g_bytes_get_size(clean)), given);
    if (fault == SOAP_MUSTUNDERSTAND)
        return refuse(exchange, binding->version, "SOAP-ENV:MustUnderstand",
                      "srugate understands no SOAP header");
    return !fault || refuse(exchange, binding->version, NULL,
                            "The envelope does not have the form that the WSDL gives");
}
