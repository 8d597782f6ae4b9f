#include "base/xml_reader.h"

#include "base/error.h"
#include "base/text.h"

#include <libxml/HTMLparser.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlBuffer, xmlBufferFree)

static void keep_quiet(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

void xml_reader_init(void)
{
    xmlInitParser();
    /* Encoding errors bypass the parser's options and would be printed. */
    xmlThrDefSetGenericErrorFunc(NULL, keep_quiet);
    xmlSetGenericErrorFunc(NULL, keep_quiet);
}

static void refuse_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
                           const xmlChar *system_id)
{
    (void)name, (void)public_id, (void)system_id;
    xmlParserCtxt *parser = context;
    error_set(parser->_private, "a DOCTYPE is not allowed");
    xmlStopParser(parser);
}

static void keep_first_error(void *context, xmlError *problem)
{
    GError **error = ((xmlParserCtxt *)context)->_private;
    if (*error || problem->level < XML_ERR_ERROR)
        return;
    g_autofree char *cause = g_strchomp(g_strdup(problem->message));
    error_set(error, "line %d: %s", problem->line, cause);
}

static xmlDoc *parse(const char *bytes, size_t length, const char *encoding, int options,
                     GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    parser->_private = &cause;
    parser->sax->internalSubset = refuse_doctype;
    parser->sax->serror = keep_first_error;

    g_autoptr(xmlDoc) document =
        xmlCtxtReadMemory(parser, bytes, (int)length, NULL, encoding, XML_READER_OPTIONS | options);
    if (document && !cause)
        return g_steal_pointer(&document);
    error_set(error, "%s", cause ? cause->message : "there is no XML");
    return NULL;
}

xmlDoc *xml_parse(const char *bytes, size_t length, const char *encoding, GError **error)
{
    return parse(bytes, length, encoding, 0, error);
}

static gboolean mend_reference(const GMatchInfo *match, GString *out, void *repairs)
{
    g_autofree char *reference = g_match_info_fetch(match, 0);
    if (*reference == '<') {
        g_string_append(out, reference);
        return false;
    }
    if (reference[1] != '#') {
        g_autofree char *name = g_match_info_fetch_named(match, "name");
        const htmlEntityDesc *entity = name ? htmlEntityLookup((xmlChar *)name) : NULL;
        g_string_append_printf(out, "&#%u;%s", entity ? entity->value : '&',
                               entity ? "" : reference + 1);
        return false;
    }
    bool is_hex = reference[2] == 'x';
    guint64 code = g_ascii_strtoull(reference + 2 + is_hex, NULL, is_hex ? 16 : 10);
    bool is_legal = code <= G_MAXINT32 && g_unichar_validate(code) && text_is_legal((gint32)code);
    g_string_append(out, is_legal ? reference : TEXT_REPLACEMENT);
    *(unsigned *)repairs += !is_legal;
    return false;
}

static char *find_charset(const char *expression, const char *text, size_t length)
{
    g_autoptr(GRegex) regex = g_regex_new(expression, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match_full(regex, text, (gssize)length, 0, 0, &match, NULL)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

/* NULL unless a charset is declared, and the bytes can be converted from it. Web servers add one to
 * every type, so that is believed only for what is not UTF-8. */
static char *as_declared(const char *bytes, size_t length, const char *media_type,
                         size_t *converted_length)
{
    enum { DECLARATION = 200 };
    g_autofree char *charset = find_charset("^\\s*<\\?xml[^>]*encoding\\s*=\\s*[\"']([\\w.-]+)",
                                            bytes, MIN(length, DECLARATION));
    if (!charset && media_type && !g_utf8_validate_len(bytes, length, NULL))
        charset = find_charset("charset=\"?([\\w.-]+)", media_type, strlen(media_type));
    return charset
               ? g_convert(bytes, (gssize)length, "UTF-8", charset, NULL, converted_length, NULL)
               : NULL;
}

xmlDoc *xml_parse_mending(const char *bytes, size_t length, const char *media_type,
                          unsigned *repairs, GError **error)
{
    xmlDoc *document = parse(bytes, length, NULL, XML_PARSE_COMPACT, NULL);
    if (document)
        return document;
    g_autoptr(arena) scratch = arena_new();
    g_autoptr(GRegex) references =
        g_regex_new("<!\\[CDATA\\[(?:[^]]++|](?!]>))*+|&(?!(?:amp|lt|gt|quot|apos);)(?:#(?:x[[:"
                    "xdigit:]]+|[0-9]+);|(?<name>\\w+);)?",
                    G_REGEX_RAW, 0, NULL);
    size_t converted_length = 0;
    g_autofree char *converted = as_declared(bytes, length, media_type, &converted_length);
    const char *clean = g_strchug(text_clean(scratch, converted ? converted : bytes,
                                             converted ? converted_length : length, repairs));
    g_autofree char *mended =
        g_regex_replace_eval(references, clean, -1, 0, 0, mend_reference, repairs, error);
    return mended ? xml_parse(mended, strlen(mended), "UTF-8", error) : NULL;
}

static bool is_inherited(const xmlNs *namespace, const xmlNode *top)
{
    for (const xmlNode *above = top->parent; namespace && above && above->type == XML_ELEMENT_NODE;
         above = above->parent)
        for (const xmlNs *declared = above->nsDef; declared; declared = declared->next)
            if (declared == namespace)
                return true;
    return false;
}

static bool inherits(xmlNode *element, const xmlNode *top)
{
    bool found = is_inherited(element->ns, top);
    for (const xmlAttr *each = element->properties; each && !found; each = each->next)
        found = is_inherited(each->ns, top);
    for (xmlNode *child = xmlFirstElementChild(element); child && !found;
         child = xmlNextElementSibling(child))
        found = inherits(child, top);
    return found;
}

/* A copy gets the declarations that it needs, but costs more than the writing. */
GBytes *xml_serialise(xmlNode *element)
{
    g_autoptr(xmlDoc) own = inherits(element, element) ? xmlNewDoc(NULL) : NULL;
    if (own)
        xmlDocSetRootElement(own, element = xmlDocCopyNode(element, own, true));

    g_autoptr(xmlBuffer) buffer = xmlBufferCreate();
    xmlBufferSetAllocationScheme(buffer, XML_BUFFER_ALLOC_DOUBLEIT);
    xmlNodeDump(buffer, element->doc, element, 0, false);
    return g_bytes_new(xmlBufferContent(buffer), xmlBufferLength(buffer));
}

bool xml_is_named(const xmlNode *node, const char *local_name)
{
    return node && node->type == XML_ELEMENT_NODE && g_str_equal(node->name, local_name);
}

xmlNode *xml_child(const xmlNode *parent, const char *local_name)
{
    xmlNode *child = parent ? parent->children : NULL;
    while (child && !xml_is_named(child, local_name))
        child = child->next;
    return child;
}

const char *xml_namespace(const xmlNode *element)
{
    return element->ns && element->ns->href ? (const char *)element->ns->href : "";
}

static char *take(arena *arena, xmlChar *text)
{
    char *copy = arena_strdup(arena, (const char *)text);
    xmlFree(text);
    return copy;
}

char *xml_content(arena *arena, const xmlNode *element)
{
    const xmlNode *only = element->children == element->last ? element->children : NULL;
    if (only && only->type == XML_TEXT_NODE)
        return arena_strdup(arena, (const char *)only->content);
    return take(arena, xmlNodeGetContent(element));
}

char *xml_property(arena *arena, const xmlNode *element, const char *local_name)
{
    for (const xmlAttr *each = element->properties; each; each = each->next)
        if (g_str_equal(each->name, local_name))
            return xml_content(arena, (const xmlNode *)each);
    return NULL;
}

const char *xml_child_text(arena *arena, const xmlNode *parent, const char *local_name)
{
    const xmlNode *child = xml_child(parent, local_name);
    const char *text = child ? g_strstrip(xml_content(arena, child)) : "";
    return *text ? text : NULL;
}
