/* An XML parser cannot go on after an error. So a new one is started at the next record, and is
 * first given the file's opening again, which has the encoding and the namespaces. */
#include "records/xml_file.h"

#include "base/error.h"
#include "records/formats.h"

#include <libxml/SAX2.h>
#include <string.h>

typedef struct {
    const char *bytes;
    size_t length;
    size_t start;
    const char *encoding;
    const record_sink *sink;
    file_place place; /* of the last record begun */
    bool stopped;
    size_t opening_end; /* where the first record starts */
    char *start_tag;    /* "<" and a record's name */

    /* One parser's run. It reads the opening up to `replayed`, then the file from `resumed`. */
    size_t replayed;
    size_t resumed;
    size_t fed;
    size_t settled; /* everything before this has been dealt with */
    xmlNode *record;
    const record_format *format;
    GError *fault;
    size_t fault_offset;
} reader;

static int feed(void *context, char *buffer, int room)
{
    reader *r = context;
    bool opening = r->fed < r->replayed;
    size_t from = opening ? r->start + r->fed : r->resumed + r->fed - r->replayed;
    size_t count = MIN((size_t)room, opening ? r->replayed - r->fed : r->length - from);
    memcpy(buffer, r->bytes + from, count);
    r->fed += count;
    return (int)count;
}

static size_t offset_of(const reader *r, xmlParserCtxt *parser)
{
    long consumed = xmlByteConsumed(parser);
    size_t past_opening = MAX(consumed, (long)r->replayed) - r->replayed;
    return MIN(r->resumed + past_opening, r->length);
}

static void move_place(reader *r, size_t offset)
{
    for (; r->place.offset < offset; r->place.offset++)
        r->place.line += r->bytes[r->place.offset] == '\n';
}

static void fail(xmlParserCtxt *parser, const char *cause)
{
    reader *r = parser->_private;
    if (!r->fault) {
        error_set(&r->fault, "%s", cause);
        r->fault_offset = offset_of(r, parser);
    }
    parser->disableSAX = true;
}

static void on_error(void *context, xmlError *problem)
{
    g_autofree char *cause = g_strndup(problem->message, strcspn(problem->message, "\n"));
    if (problem->level >= XML_ERR_ERROR)
        fail(context, cause);
}

/* Elements outside records remember where their start tag ends. */
static void begin_record(reader *r, xmlNode *element, const record_format *format)
{
    r->record = element;
    r->format = format;
    r->settled = GPOINTER_TO_SIZE(element->_private);
    r->place.number++;
    move_place(r, r->settled);
    if (r->start_tag)
        return;
    const char *prefix = element->ns && element->ns->prefix ? (char *)element->ns->prefix : "";
    r->start_tag = g_strconcat("<", prefix, *prefix ? ":" : "", element->name, NULL);
    const char *tag = memrchr(r->bytes, '<', r->settled);
    r->opening_end = tag ? (size_t)(tag - r->bytes) : r->start;
}

static bool check_length(reader *r, xmlParserCtxt *parser)
{
    /* What has been fed is never far ahead of the parser, and is cheaper to know. */
    size_t limit = r->settled + r->sink->max_record;
    if (r->resumed + r->fed <= limit || offset_of(r, parser) <= limit)
        return true;
    g_autofree char *cause = g_strdup_printf(RECORD_TOO_LONG, r->sink->max_record);
    fail(parser, cause);
    return false;
}

/* A record is also known by what it holds, since its own name may be anything. */
static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    xmlParserCtxt *parser = context;
    reader *r = parser->_private;
    xmlSAX2StartElementNs(parser, name, prefix, uri, namespace_count, namespaces, attribute_count,
                          defaulted_count, attributes);
    xmlNode *element = parser->node;
    if (!check_length(r, parser))
        return;
    if (r->record) {
        if (element->parent == r->record && xml_is_named(element, (const char *)r->record->name))
            fail(parser, "its end tag is missing");
        return;
    }
    element->_private = GSIZE_TO_POINTER(offset_of(r, parser));
    bool has_parent = element->parent && element->parent->type == XML_ELEMENT_NODE;
    const record_format *format = has_parent ? format_with_part(element) : NULL;
    if (format)
        begin_record(r, element->parent, format);
    else if ((format = format_with_element(element)))
        begin_record(r, element, format);
}

static void deliver(reader *r, xmlParserCtxt *parser)
{
    g_autoptr(GError) fault = NULL;
    record *found = record_from_element(r->format, r->record, &fault);
    r->stopped = !r->sink->take(r->sink->context, found, &r->place, found ? NULL : fault->message);
    r->record = NULL;
    r->settled = offset_of(r, parser);
    parser->disableSAX = r->stopped;
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    xmlParserCtxt *parser = context;
    reader *r = parser->_private;
    xmlNode *element = parser->node;
    xmlSAX2EndElementNs(parser, name, prefix, uri);
    if (element == r->record && check_length(r, parser))
        deliver(r, parser);
    else if (r->record || GPOINTER_TO_SIZE(element->_private) >= r->settled)
        return;

    /* The element is a record or has held one. It goes, with all that came before it. */
    if (parser->node) {
        xmlFreeNodeList(parser->node->children);
        parser->node->children = parser->node->last = NULL;
    }
}

static int feed_until_fault(void *context, char *buffer, int room)
{
    const reader *r = context;
    return r->fault || r->stopped ? 0 : feed(context, buffer, room);
}

static void run_parser(reader *r)
{
    g_autoptr(xmlParserCtxt) parser = xmlNewParserCtxt();
    parser->_private = r;
    parser->sax->startElementNs = on_start;
    parser->sax->endElementNs = on_end;
    parser->sax->serror = on_error;
    parser->sax->entityDecl = NULL;
    parser->sax->externalSubset = NULL;
    r->fed = 0;
    r->settled = r->resumed;
    r->record = NULL;
    xmlFreeDoc(xmlCtxtReadIO(parser, feed_until_fault, NULL, r, NULL, r->encoding,
                             XML_READER_OPTIONS | (r->encoding ? XML_PARSE_IGNORE_ENC : 0)));
}

/* Where the next record starts, or the file's length. */
static size_t find_start_tag(const reader *r, size_t from)
{
    size_t size = strlen(r->start_tag);
    const char *end = r->bytes + r->length;
    for (const char *at = r->bytes + from; (at = memmem(at, end - at, r->start_tag, size)); at++)
        if (at + size < end && (at[size] == '>' || g_ascii_isspace(at[size])))
            return at - r->bytes;
    return r->length;
}

/* Reports the fault, and returns whether there is more to read. */
static bool recover(reader *r)
{
    g_autoptr(GError) fault = g_steal_pointer(&r->fault);
    /* Each new parser starts further on than the last. */
    size_t next = find_start_tag(r, MAX(r->settled, r->resumed + (r->record != NULL)));
    if (!r->record && r->replayed > 0 && next == r->length)
        return false; /* end tags that no longer pair up */
    /* The damage may be between records, or at a record's start, before it could be known. */
    bool at_start = !r->record && next < r->length && next <= r->fault_offset;
    if (at_start) {
        r->place.number++;
        move_place(r, next);
        next = find_start_tag(r, next + 1);
    } else if (!r->record) {
        move_place(r, r->fault_offset);
    }
    file_place place = r->place;
    place.number = r->record || at_start ? place.number : 0;
    r->stopped = !r->sink->take(r->sink->context, NULL, &place, fault->message);
    r->replayed = r->opening_end - r->start;
    r->resumed = next;
    return !r->stopped && next < r->length;
}

bool xml_file_read(const char *bytes, size_t length, size_t start, const char *encoding,
                   const record_sink *sink, GError **error)
{
    reader r = {bytes, length, start, encoding, sink, .place.line = 1, .resumed = start};
    do
        run_parser(&r);
    while (r.fault && !r.stopped && r.start_tag && recover(&r));

    g_autoptr(GError) fault = r.fault;
    g_autofree char *start_tag = r.start_tag;
    if (start_tag)
        return true;
    if (fault)
        return error_fail(error, "it is not well-formed XML: %s", fault->message);
    return error_fail(error, "it holds no MARCXML or Dublin Core record");
}
