#include "records/formats/stylesheet.h"

#include "base/error.h"
#include "base/io/input_file.h"
#include "base/text/text.h"
#include "base/xml/reader.h"

#include <libexslt/exslt.h>
#include <libxml/SAX2.h>
#include <libxslt/documents.h>
#include <libxslt/security.h>
#include <libxslt/transform.h>
#include <libxslt/xsltutils.h>
#include <string.h>

/* A transformation cannot be interrupted, so its steps are counted. */
enum { MAX_STEPS = 5 * 1000 * 1000, MAX_MESSAGES_LENGTH = 400 };

struct stylesheet {
    xsltStylesheet *compiled;
};

/* libxslt's hooks for messages and files are global, and have no context. */
static _Thread_local GString *messages;

/* The folder of the stylesheet that is being compiled. */
static _Thread_local const char *own_folder;

G_GNUC_PRINTF(2, 3) static void collect_message(void *unused, const char *format, ...)
{
    (void)unused;
    va_list arguments;
    va_start(arguments, format);
    if (messages->len < MAX_MESSAGES_LENGTH)
        g_string_append_vprintf(messages, format, arguments);
    va_end(arguments);
}

static void report_messages(GError **error)
{
    g_autofree char *line = text_one_line(g_strstrip(messages->str));
    error_set(error, "%s", *line ? line : "it is not XSLT 1.0");
}

static void declare_entity(void *parser, const xmlChar *name, int type, const xmlChar *public_id,
                           const xmlChar *system_id, xmlChar *content)
{
    if (!system_id)
        xmlSAX2EntityDecl(parser, name, type, public_id, system_id, content);
}

/* libxslt compares names by their addresses, so an included file must share the dictionary of
 * `names`. Entities that are declared in the file itself work, and nothing else is loaded. */
static xmlDoc *read_file(const char *path, xmlDict *names, GError **error)
{
    g_autofree char *bytes = NULL;
    size_t length;
    if (!input_file_read_all(path, &bytes, &length, error))
        return NULL;
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    if (names) {
        xmlDictFree(parser->dict);
        xmlDictReference(parser->dict = names);
    }
    parser->sax->externalSubset = NULL;
    parser->sax->entityDecl = declare_entity;
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    xmlDoc *document = xmlCtxtReadMemory(parser, bytes, (int)length, uri, NULL,
                                         XML_READER_OPTIONS | XML_PARSE_NOENT);
    const xmlError *problem = document ? NULL : xmlCtxtGetLastError(parser);
    if (!document)
        error_set(error, "%s: line %d: %s", path, problem ? problem->line : 1,
                  problem ? g_strchomp(problem->message) : "there is no XML");
    return document;
}

static xmlDoc *load(const xmlChar *uri, xmlDict *names, int options, void *context,
                    xsltLoadType type)
{
    (void)options;
    if (type == XSLT_LOAD_DOCUMENT) {
        /* document("") means the stylesheet itself. Given NULL, libxslt uses the copy that it
         * has. */
        xsltTransformContext *run = context;
        if (!xmlStrEqual(uri, run->style->doc->URL))
            xsltTransformError(run, NULL, NULL, "document() may read nothing\n");
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *named = g_filename_from_uri((const char *)uri, NULL, NULL);
    g_autofree char *path = named ? g_canonicalize_filename(named, NULL) : NULL;
    xmlDoc *document =
        path && g_str_has_prefix(path, own_folder) ? read_file(path, names, &error) : NULL;
    if (!document)
        collect_message(NULL, "%s; ",
                        error ? error->message : "it may include only files in its own folder");
    return document;
}

static void *set_up_library(void *unused)
{
    xsltInit();
    exsltRegisterAll();
    xsltSetGenericErrorFunc(NULL, collect_message);
    xsltSetLoaderFunc(load);
    static const xsltSecurityOption writes[] = {
        XSLT_SECPREF_WRITE_FILE, XSLT_SECPREF_CREATE_DIRECTORY, XSLT_SECPREF_WRITE_NETWORK};
    xsltSecurityPrefs *rights = xsltNewSecurityPrefs();
    for (size_t i = 0; i < G_N_ELEMENTS(writes); i++)
        xsltSetSecurityPrefs(rights, writes[i], xsltSecurityForbid);
    xsltSetDefaultSecurityPrefs(rights);
    return unused;
}

stylesheet *stylesheet_compile(const char *path, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    G_GNUC_UNUSED g_autoptr(GString) owned_messages = messages = g_string_new(NULL);
    g_once(&once, set_up_library, NULL);
    g_autoptr(xmlDoc) document = read_file(path, NULL, error);
    if (!document)
        return NULL;

    g_autofree char *folder = g_strndup(path, strrchr(path, '/') + 1 - path);
    own_folder = folder;
    xsltStylesheet *compiled = xsltParseStylesheetDoc(document);
    if (!compiled) {
        report_messages(error);
        return NULL;
    }
    document = NULL;
    return g_memdup2(&(stylesheet){compiled}, sizeof(stylesheet));
}

void stylesheet_free(stylesheet *stylesheet)
{
    xsltFreeStylesheet(stylesheet->compiled);
    g_free(stylesheet);
}

/* The result is parsed again to check it, since disable-output-escaping can write anything. */
static char *write_element(xmlDoc *result, GError **error)
{
    xmlNode *root = xmlDocGetRootElement(result);
    if (!root || xmlNextElementSibling(root)) {
        error_set(error, "it must write one element for a record");
        return NULL;
    }
    g_autoptr(GBytes) bytes = xml_serialise(root);
    size_t length;
    const char *text = g_bytes_get_data(bytes, &length);
    g_autoptr(xmlDoc) read_back = xml_parse(XML_KIND_OWN, text, length, "UTF-8", error);
    return read_back ? g_strndup(text, length) : NULL;
}

char *stylesheet_apply(const stylesheet *stylesheet, const char *xml, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GString) owned_messages = messages = g_string_new(NULL);
    g_autoptr(xmlDoc) input = xml_parse(XML_KIND_OWN, xml, strlen(xml), "UTF-8", error);
    if (!input)
        return NULL;
    xsltTransformContext *run = xsltNewTransformContext(stylesheet->compiled, input);
    run->opLimit = run->xpathCtxt->opLimit = MAX_STEPS;
    g_autoptr(xmlDoc) result =
        xsltApplyStylesheetUser(stylesheet->compiled, input, NULL, NULL, NULL, run);
    bool has_worked = result && run->state == XSLT_STATE_OK;
    xsltFreeTransformContext(run);
    if (has_worked)
        return write_element(result, error);
    report_messages(error);
    return NULL;
}
